"""Sign-constrained logistic fits on binned features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from domain.arrays import Flags, Floats
from domain.binning import Rows
from domain.features import Feature
from domain.models.registry import Model
from domain.shape import Number
from domain.training.cuts import entropy_cuts
from domain.training.layout import Cuts
from domain.training.sample import Sample
from domain.training.spec import FeatureSpec, Spec

Objective = Callable[[Floats], tuple[float, Floats]]
DIRECTIONS = {"rises": 1, "falls": -1, "free": 0}


@dataclass(frozen=True)
class Fit:
    """What training a family gives."""

    features: tuple[Feature, ...]
    rows: Rows
    model: Model
    risks: list[Floats]
    """For each feature, how risky each bin is next to its other bins."""


def find_cuts(spec: Spec, sample: Sample, weights: Floats) -> Cuts:
    cuts: list[list[Number]] = []
    for column, declared in zip(sample.values.T, spec.features.values(), strict=True):
        ordinary = ~np.isnan(column) & ~np.isin(column, declared.special)
        cuts.append(
            []
            if declared.is_category
            else entropy_cuts(
                column[ordinary],
                sample.bad[ordinary],
                weights[ordinary],
                bins=spec.model.max_bins,
                least_share=spec.model.min_bin_share,
                direction=DIRECTIONS[declared.risk],
            )
        )
    return cuts


class StepBasis:
    """Turns coefficients into a risk for every bin.

    Ordered bins get the paper's one-sided indicators, one for each cut, whose coefficients are
    kept non-negative on a monotone feature. Every other bin that has rows gets a free coefficient.
    Indicators are centred, so the penalty draws a rare bin toward the feature's average.
    """

    def __init__(self, spec: Spec, features: Sequence[Feature], cuts: Cuts) -> None:
        self._features = features
        self._blocks = list(map(_columns, features, spec.features.values(), cuts))
        self.matrix = sparse.block_diag([block for block, _ in self._blocks], format="csr")
        self.non_negative: Flags = np.concatenate([signs for _, signs in self._blocks])
        self.first_bin = np.cumsum([0, *(len(feature.bins) for feature in features)])

    def risks(self, coefficients: Floats) -> list[Floats]:
        """A bin that training never saw is given the feature's highest risk."""
        by_feature = np.split(self.matrix @ coefficients, self.first_bin[1:-1])
        return [
            np.where(feature.seen, own, own[list(feature.seen)].max())
            for feature, own in zip(self._features, by_feature, strict=True)
        ]

    def steps_taken(self, coefficients: Floats, cuts: Cuts) -> Cuts:
        """The cuts at which the risk really changes."""
        ends = np.cumsum([len(signs) for _, signs in self._blocks])
        return [
            [cut for cut, step in zip(own, steps, strict=False) if step]
            for own, steps in zip(cuts, np.split(coefficients, ends[:-1]), strict=True)
        ]


def _columns(
    feature: Feature, declared: FeatureSpec, cuts: Sequence[Number]
) -> tuple[Floats, Flags]:
    direction = DIRECTIONS[feature.risk]
    ordered = feature.ordered_bins if direction else feature.intervals
    bins = np.arange(len(feature.bins))
    if feature.is_category:
        starts = [at for at in range(ordered) if feature.seen[at]][1:]
    else:
        starts = [feature.edges.index(cut) + 1 for cut in cuts]
    counts = np.array([each.rows for each in feature.bins[:ordered]])
    steps = np.zeros((len(bins), len(starts)))
    steps[:ordered] = (direction or 1) * (bins[:ordered, None] >= starts)
    steps[:ordered] -= (counts[:, None] * steps[:ordered]).sum(axis=0) / max(counts.sum(), 1)
    levels_at = bins[ordered:][list(feature.seen[ordered:])]
    levels = 1.0 * (bins[:, None] == levels_at)
    if not counts.sum():  # No ordered bins mark the average, so the levels must average zero.
        sizes = np.array([each.rows for each in feature.bins], float)
        levels -= np.outer(sizes, sizes @ levels) / (sizes @ sizes)
    coded = [feature.named_values[at - feature.intervals] for at in levels_at]
    safest = np.array([value in declared.safest for value in coded], np.bool_)
    # Such a code takes the steps of the safest interval, and can only be safer still.
    steps[levels_at[safest]] = steps[0 if direction > 0 else ordered - 1]
    levels[:, safest] *= -1
    return np.hstack([steps, levels]), np.append(np.full(len(starts), bool(direction)), safest)


def log_loss(log_odds: Floats, bad: Flags, weights: Floats) -> tuple[float, Floats]:
    """The weighted logistic loss, and its gradient in the log-odds."""
    losses = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds))) - bad * log_odds
    return float((weights * losses).sum()), weights * (expit(log_odds) - bad)


def minimise(objective: Objective, start: Floats, non_negative: Flags) -> Floats:
    bounds = optimize.Bounds(np.where(non_negative, 0, -np.inf), np.inf)
    options = {"maxiter": 500, "ftol": 1e-9, "maxcor": 30}
    result = optimize.minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    found: Floats = result.x
    return found


def calibrating_shift(log_odds: Floats, sample: Sample) -> float:
    """What to add to the intercept so that the mean PD is the sample's bad rate."""

    def excess(shift: float) -> float:
        return float((sample.weights * (expit(log_odds + shift) - sample.bad)).sum())

    return float(optimize.brentq(excess, -100, 100))
