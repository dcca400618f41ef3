"""A few bytes for each decision, from which a report is made without reading its record."""

from collections.abc import Sequence
from typing import NamedTuple, Self, get_args

import numpy as np

from domain.arrays import BinIndexes, Flags, Ints
from domain.policy import Verdicts
from domain.record import Decision, RuleStatus
from domain.scorer import Scorer

RULE_STATUSES: tuple[RuleStatus, ...] = get_args(RuleStatus)


class Traces(NamedTuple):
    bins: BinIndexes
    scores: Ints
    verdicts: Verdicts
    held_out: Flags
    """Approved by the holdout."""
    rule_statuses: Ints

    @classmethod
    def read(cls, scorer: Scorer, stored: bytes) -> Self:
        rows = np.frombuffer(stored, _layout(scorer))
        bins, scores = np.ascontiguousarray(rows["bins"], np.int16), rows["score"].astype(np.int64)
        verdicts = scorer.judge.judge(bins, scores)
        return cls(bins, scores, verdicts, rows["held_out"], rows["rule_status"].astype(np.int64))


def traces_of(scorer: Scorer, decisions: Sequence[Decision]) -> list[bytes]:
    names = len(scorer.version.features)
    values = np.array([scorer.binner.encode(each.features) for each in decisions], np.float64)
    rows = np.empty(len(decisions), _layout(scorer))
    rows["bins"] = scorer.binner.locate(values.reshape(-1, names)).bins
    rows["score"] = [
        round((each.score or 0) * scorer.version.scale.per_point) for each in decisions
    ]
    rows["held_out"] = [bool(each.holdout and each.holdout.approved) for each in decisions]
    rows["rule_status"] = [RULE_STATUSES.index(each.rule_status) for each in decisions]
    stored = rows.tobytes()
    return [stored[at : at + rows.itemsize] for at in range(0, len(stored), rows.itemsize)]


def _layout(scorer: Scorer) -> np.dtype[np.void]:
    bins = ("bins", "<i2", (len(scorer.version.features),))
    return np.dtype([("score", "<i8"), ("held_out", "?"), ("rule_status", "u1"), bins])
