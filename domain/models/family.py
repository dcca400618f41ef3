"""What the rest of Lendglass asks of a model family. No other code asks which family it has."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Protocol

from domain.arrays import Ints
from domain.binning import Rows
from domain.errors import Fault
from domain.features import Feature


class Scoring(Protocol):
    """A model bound to its features. Scores and shortfalls are in the scale's units.

    A baseline is one integer for each feature, whose meaning is the family's own.
    """

    def scores(self, rows: Rows) -> Ints: ...

    def shortfalls(self, rows: Rows, baseline: Ints) -> Ints:
        """The points that each feature of each row loses against the baseline."""

    def average_baseline(self, rows: Rows) -> Ints:
        """The baseline that stands for the average of these rows."""

    def best_baseline(self) -> Ints:
        """The baseline of an applicant who is in the best bin of every feature."""


def direction_faults(feature: Feature, risks: Sequence[int]) -> Iterator[Fault]:
    """Check the risk of each bin against the direction that the feature declares."""
    sign = {"rises": 1, "falls": -1, "free": 0}[feature.risk]
    ordered = zip(risks[: feature.ordered_bins], feature.seen, strict=False)
    seen = [risk for risk, was_seen in ordered if was_seen]
    if any(sign * (after - before) < 0 for before, after in pairwise(seen)):
        yield Fault("model", f'the bins of {feature.name} contradict risk = "{feature.risk}"')
