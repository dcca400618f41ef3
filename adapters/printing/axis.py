"""A chart's axis, with round ticks."""

import math
from collections.abc import Iterable


class Axis:
    """It covers the values, and runs from the place `start` to the place `end`."""

    def __init__(self, values: Iterable[float | None], start: float, end: float) -> None:
        given = [each for each in values if each is not None] or [0]
        low, high = min(given), max(given)
        rough = (high - low or abs(high) or 1) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
        first = math.floor(round(low / step, 9))
        last = max(math.ceil(round(high / step, 9)), first + 1)
        self.ticks = [float(f"{each * step:.12g}") for each in range(first, last + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self._start + share * (self._end - self._start), 1)
