"""Where to cut a numeric feature: greedy entropy splits (Chen et al. 2022, section 3.1)."""

import math
from decimal import ROUND_FLOOR, Decimal

import numpy as np
from scipy.special import xlogy

from domain.arrays import Flags, Floats
from domain.shape import Number

_LEAST_GAIN = 1e-9


def entropy_cuts(
    values: Floats, bad: Flags, weights: Floats, *, bins: int, least_share: float, direction: int
) -> list[Number]:
    """Split, again and again, whichever interval gains the most information.

    `direction` is 1 where risk must rise with the value, -1 where it must fall, and else 0. A
    split against the direction is passed over, since the fit could only give it no step.
    """
    distinct, position = np.unique(values, return_inverse=True)
    totals = np.concatenate([[0], np.cumsum(np.bincount(position, weights))])
    bads = np.concatenate([[0], np.cumsum(np.bincount(position, weights * bad))])
    least = max(least_share * totals[-1], _LEAST_GAIN)

    def best_split(start: int, stop: int) -> tuple[float, int]:
        left, left_bad = (
            totals[start + 1 : stop] - totals[start],
            bads[start + 1 : stop] - bads[start],
        )
        whole, whole_bad = totals[stop] - totals[start], bads[stop] - bads[start]
        right, right_bad = whole - left, whole_bad - left_bad
        gains = _entropy(whole_bad, whole) - _entropy(left_bad, left) - _entropy(right_bad, right)
        gains[(left < least) | (right < least)] = 0
        gains[direction * (right_bad * left - left_bad * right) < 0] = 0
        return (gains.max(), start + 1 + int(gains.argmax())) if len(gains) else (0, start)

    intervals = {(0, len(distinct)): best_split(0, len(distinct))}
    while len(intervals) < bins:
        start, stop = max(intervals, key=lambda interval: intervals[interval][0])
        gain, split = intervals[start, stop]
        if gain < _LEAST_GAIN:
            break
        del intervals[start, stop]
        intervals |= {part: best_split(*part) for part in [(start, split), (split, stop)]}
    starts = sorted(start for start, _ in intervals if start)
    return [plainest_between(distinct[start - 1], distinct[start]) for start in starts]


def _entropy(bad: Floats, total: Floats) -> Floats:
    """The entropy of a group, times its weight."""
    bad, good = np.maximum(bad, 0), np.maximum(total - bad, 0)
    weighted: Floats = xlogy(bad + good, bad + good) - xlogy(bad, bad) - xlogy(good, good)
    return weighted


def plainest_between(below: float, above: float) -> Number:
    """The number with the fewest digits that is above `below` and not above `above`."""
    exact = Decimal(repr(float(above)))
    for exponent in range(math.ceil(math.log10(max(abs(below), abs(above)))) + 1, -330, -1):
        cut = float(exact.scaleb(-exponent).to_integral(ROUND_FLOOR).scaleb(exponent))
        if cut > below:
            break
    return int(cut) if cut.is_integer() and abs(cut) < 2**53 else cut
