"""The one scoring implementation: bins, score, PD, policy and reasons, for many rows at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from domain.arrays import Flags, Floats, Ints
from domain.binning import NO_BIN, Binner, Rows
from domain.errors import Fault
from domain.explanations.reasons import Ranking, Reasoner
from domain.policy import Judge, Verdicts
from domain.version import ModelVersion


@dataclass(frozen=True)
class Assessment:
    """One item per row. Only `accepted` rows mean anything; `Scorer.faults` explains the rest."""

    rows: Rows
    accepted: Flags
    scores: Ints
    pds: Floats
    verdicts: Verdicts
    ranking: Ranking


class Scorer:
    def __init__(self, version: ModelVersion) -> None:
        self.version = version
        self.binner = Binner.of(version.features)
        self.model = version.model.bind(version.features)
        self.judge = Judge(version.policy, version.features, version.scale)
        self.reasoner = Reasoner(
            version.reasons, version.features, self.model, self.judge.rule_reasons
        )

    def assess(self, values: Floats) -> Assessment:
        rows = self.binner.locate(values)
        accepted = rows.bins.min(axis=1, initial=0) != NO_BIN
        np.maximum(rows.bins, 0, out=rows.bins)  # Keeps refused rows inside the tables.
        scores = self.model.scores(rows)
        verdicts = self.judge.judge(rows.bins, scores)
        if self.version.policy.unseen == "refuse":
            accepted &= ~verdicts.fired[:, -1]
        pds = self.version.scale.pds(scores)
        return Assessment(rows, accepted, scores, pds, verdicts, self.reasoner.rank(rows, verdicts))

    def faults(self, row: Floats) -> Iterator[Fault]:
        """Why a row was not accepted. No message quotes a value."""
        bins = self.binner.locate(row[None]).bins[0].tolist()
        for feature, index in zip(self.version.features, bins, strict=True):
            if index == NO_BIN:
                yield Fault(feature.name, f"must be {feature.expectation}")
            elif NO_BIN not in bins and not feature.seen[index]:
                yield Fault(feature.name, "has a value that this version never met in training")
