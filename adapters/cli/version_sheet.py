"""A model version in words, for whoever approves it."""

import typer

from adapters.cli.output import print_table
from domain.version import ModelVersion


def print_version(version: ModelVersion) -> None:
    policy, training, texts = version.policy, version.training, version.reasons.texts
    by_name = {feature.name: feature for feature in version.features}
    referred = "" if policy.refer_at is None else f" Refers from {policy.refer_at}."
    typer.echo(
        f"\n{version.description}\n"
        f"Family: {version.model.family}.\n"
        f"Trained on {training.rows:,} rows, {training.bads:,} bad.\n"
        f"Approves from a score of {policy.approve_at}.{referred}\n"
        f"Values unseen in training: {policy.unseen}.\n"
        f"Reasons: up to {version.reasons.limit}, by the {version.reasons.method} method."
    )
    for rule in policy.rules:
        when = " and ".join(each.in_words(by_name[each.feature], {}) for each in rule.when)
        typer.echo(f"\nRule {rule.name}: {rule.action} where {when}.")
        typer.echo(f"  {rule.reason}: {texts.get(rule.reason, '(no text)')}")
    for feature in version.features:
        typer.echo(f"\n{feature.name}: {feature.expectation}; risk {feature.risk}")
        print_table(
            ["  bin", "rows", "bad", "code", "text"],
            [
                (
                    f"  {label}",
                    each.rows,
                    each.bads,
                    each.reason,
                    texts.get(each.reason, "(no text)"),
                )
                for label, each, seen in zip(
                    feature.bin_labels, feature.bins, feature.seen, strict=True
                )
                if seen
            ],
        )
