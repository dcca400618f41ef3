"""What a version must have before it may decide anything."""

from collections.abc import Iterator

from domain.decision import Decider
from domain.errors import Fault
from domain.version import ModelVersion


def objections(decider: Decider) -> list[Fault]:
    return [*missing_texts(decider.version), *_unreachable_threshold(decider)]


def missing_texts(version: ModelVersion) -> Iterator[Fault]:
    """One fault for each reason code that can be given and has no words."""
    users: dict[str, list[str]] = {}
    for feature in version.features:
        for each, label, seen in zip(feature.bins, feature.bin_labels, feature.seen, strict=True):
            if seen:
                users.setdefault(each.reason, []).append(f"{feature.name} {label}")
    for rule in version.policy.rules:
        users.setdefault(rule.reason, []).append(f"the rule {rule.name}")
    if version.policy.unseen == "refer":
        users.setdefault(version.policy.unseen_reason, []).append("values unseen in training")
    for code, (first, *others) in users.items():
        if not version.reasons.texts.get(code, "").strip():
            more = f" and {len(others)} more" if others else ""
            yield Fault(f"reasons.texts.{code}", f"needs a text, for {first}{more}")


def _unreachable_threshold(decider: Decider) -> Iterator[Fault]:
    """If the best possible applicant failed the score, a decline could be without a reason."""
    scorer = decider.scorer
    anyone = {feature.name: feature.typical for feature in decider.version.features}
    rows = scorer.assess(decider.encode([anyone])).rows
    regained = scorer.model.shortfalls(rows, scorer.model.best_baseline()).sum()
    if scorer.model.scores(rows)[0] + regained < scorer.judge.approve_at:
        yield Fault("policy.approve_at", "is above the best possible score")
