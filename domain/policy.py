"""Policy as data: thresholds on the score, and rules on the inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from domain import limits
from domain.arrays import BinIndexes, Flags, Ints, kernel
from domain.conditions import Condition
from domain.errors import Fault
from domain.features import Feature, Input
from domain.holdout import HoldoutPolicy
from domain.outcome import APPROVE, DECLINE, OUTCOMES, REFER
from domain.scale import Scale
from domain.shape import Line, Number, shape

Threshold = Annotated[Number, Field(ge=-1e6, le=1e6)]

UNSEEN_RULE = "unseen-value"
"""The rule that fires, under `unseen = "refer"`, for a value that training never met."""
_NEVER = 2**62
"""Without a threshold every score fails, and so has its reasons ranked."""


@shape
class PolicyRule:
    name: Line
    action: Literal["decline", "refer"]
    when: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=2 * limits.FEATURES)]
    """The rule fires when all of these hold."""
    reason: Line
    """The code of the reason that is given."""
    scored: bool = True
    """If false, such applicants are left out of training and get no score."""


@shape
class Rules:
    rules: Annotated[tuple[PolicyRule, ...], Field(max_length=limits.POLICY_RULES)] = ()
    unseen: Literal["refuse", "refer"] = "refuse"
    """What happens to a declared category, code or missing value that training never met."""
    unseen_reason: Line = "UNSEEN_VALUE"
    holdout: HoldoutPolicy | None = None

    def rule_faults(self, inputs: Mapping[str, Input]) -> Iterator[Fault]:
        names = {UNSEEN_RULE}
        for at, rule in enumerate(self.rules):
            if rule.name in names:
                yield Fault(f"policy.rules.{at}.name", f"{rule.name} is already taken")
            names.add(rule.name)
            for position, condition in enumerate(rule.when):
                if mistake := condition.mistake(inputs):
                    yield Fault(f"policy.rules.{at}.when.{position}", mistake)


@shape
class Policy(Rules):
    approve_at: Threshold | None
    """The lowest score that is approved. Null only in an import that cannot be served."""
    refer_at: Threshold | None = None
    """The lowest score that is referred and not declined."""

    def faults(self, features: Sequence[Feature]) -> Iterator[Fault]:
        by_name = {feature.name: feature for feature in features}
        yield from self.rule_faults(by_name)
        if self.refer_at is not None and not (
            self.approve_at is not None and self.refer_at < self.approve_at
        ):
            yield Fault("policy.refer_at", "must be below approve_at")
        for rule in self.rules:
            for each in rule.when:
                feature = by_name.get(each.feature)
                if feature and each.is_comparison and each.value not in feature.edges:
                    yield Fault("policy", f"{each.value} must be an edge of {each.feature}")


class RuleTable:
    """Which rules fire. Every condition falls on a bin's border, so bins are enough to tell."""

    def __init__(self, rules: Sequence[PolicyRule], features: Sequence[Feature]) -> None:
        position = {feature.name: at for at, feature in enumerate(features)}
        widest = max(len(feature.bins) for feature in features)
        self.passes = np.ones((len(rules), len(features), widest), np.bool_)
        """By rule, feature and bin: whether the rule's conditions on that feature hold."""
        for passes, rule in zip(self.passes, rules, strict=True):
            for condition in rule.when:
                at = position[condition.feature]
                passes[at, : len(features[at].bins)] &= condition.by_bin(features[at])

    def fired(self, bins: BinIndexes) -> Flags:
        fired = np.empty((len(bins), len(self.passes)), np.bool_)
        _fired(bins, self.passes, fired)
        return fired


@dataclass(frozen=True)
class Verdicts:
    """One item per applicant. The rule columns follow `Judge.rule_names`."""

    outcomes: Ints
    fired: Flags
    cited: Flags
    """The fired rules that led to the outcome: on a decline, a refer rule did not."""
    scored: Flags
    failed_score: Flags


class Judge:
    """Applies a policy. The most severe of the score's outcome and the fired rules' stands."""

    def __init__(self, policy: Policy, features: Sequence[Feature], scale: Scale) -> None:
        rules = policy.rules
        self.rule_names = [*(rule.name for rule in rules), UNSEEN_RULE]
        self.rule_reasons = [*(rule.reason for rule in rules), policy.unseen_reason]
        self.approve_at = _NEVER if policy.approve_at is None else scale.units(policy.approve_at)
        self.refer_at = self.approve_at if policy.refer_at is None else scale.units(policy.refer_at)
        self._margin = scale.units(policy.holdout.margin) if policy.holdout else 0
        self.table = RuleTable(rules, features)
        self._actions = np.array([*(OUTCOMES.index(rule.action) for rule in rules), REFER])
        self._keeps_score = np.array([*(rule.scored for rule in rules), False])
        self.known = np.zeros((len(features), max(len(f.bins) for f in features)), np.bool_)
        for seen, feature in zip(self.known, features, strict=True):
            seen[: len(feature.bins)] = feature.known

    def judge(self, bins: BinIndexes, scores: Ints) -> Verdicts:
        fired = np.zeros((len(bins), len(self.rule_names)), np.bool_)
        fired[:, :-1] = self.table.fired(bins)
        scored = np.empty(len(bins), np.bool_)
        _find_unscored(bins, self.known, self._keeps_score, fired, scored)
        outcomes = np.empty(len(bins), np.int64)
        _outcomes(scores, scored, fired, self._actions, self.approve_at, self.refer_at, outcomes)
        cited = fired & (self._actions == outcomes[:, None])
        return Verdicts(outcomes, fired, cited, scored, scored & (scores < self.approve_at))

    def is_marginal(self, scores: Ints, verdicts: Verdicts) -> Flags:
        """The declines that the holdout may approve."""
        missed = self.refer_at - scores
        marginal: Flags = (missed > 0) & (missed <= self._margin) & ~verdicts.fired.any(axis=1)
        return marginal


@kernel
def _fired(bins: BinIndexes, passes: Flags, fired: Flags) -> None:
    for row in range(len(bins)):
        for rule in range(len(passes)):
            fired[row, rule] = _all_pass(bins, row, passes[rule])


@kernel
def _all_pass(bins: BinIndexes, row: int, passes: Flags) -> bool:
    feature = 0
    while feature < len(passes) and passes[feature, bins[row, feature]]:
        feature += 1
    return feature == len(passes)


@kernel
def _find_unscored(
    bins: BinIndexes, seen: Flags, keeps_score: Flags, fired: Flags, scored: Flags
) -> None:
    """The last column of `fired` is the unseen-value rule, which spares excluded applicants."""
    for row in range(len(bins)):
        scored[row] = True
        for rule in range(len(keeps_score)):
            if fired[row, rule] and not keeps_score[rule]:
                scored[row] = False
        if scored[row] and not _all_pass(bins, row, seen):
            fired[row, -1] = True
            scored[row] = False


@kernel
def _outcomes(
    scores: Ints,
    scored: Flags,
    fired: Flags,
    actions: Ints,
    approve_at: int,
    refer_at: int,
    outcomes: Ints,
) -> None:
    for row in range(len(scores)):
        outcomes[row] = APPROVE
        if scored[row] and scores[row] < approve_at:
            outcomes[row] = REFER if scores[row] >= refer_at else DECLINE
        for rule in range(len(actions)):
            if fired[row, rule]:
                outcomes[row] = max(outcomes[row], actions[rule])
