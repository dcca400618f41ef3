"""A model version in words, for whoever approves it."""

import typer

from adapters.cli.output import print_table
from domain.shape import plain
from domain.version import ModelVersion


def print_version(version: ModelVersion) -> None:
    policy, texts = version.policy, version.reasons.texts
    by_name = {feature.name: feature for feature in version.features}
    referred = "" if policy.refer_at is None else f" Refers from {policy.refer_at}."
    typer.echo(
        f"\n{version.description}\n"
        f"Family: {version.model.family}.\n"
        f"{_origin(version)}\n"
        f"Approves from a score of {policy.approve_at}.{referred}\n"
        f"Values unseen in training: {policy.unseen}.\n"
        f"Reasons: up to {version.reasons.limit}, by the {version.reasons.method} method."
    )
    for rule in policy.rules:
        when = " and ".join(each.in_words(by_name[each.feature], {}) for each in rule.when)
        typer.echo(f"\nRule {rule.name}: {rule.action} where {when}.")
        typer.echo(f"  {rule.reason}: {texts.get(rule.reason, '(no text)')}")
    formula = version.model.formula(version.features)
    table = formula and not formula.stages and dict(zip(by_name, formula.lookups, strict=True))
    if formula and table:
        typer.echo(f"\nBase points: {_points(version, formula.base)}")
    for name, levels in version.model.factors(version.features).items():
        feature = by_name[name] if levels[0].counts else None
        about = f": {feature.expectation}; risk {feature.risk}" if feature else ""
        typer.echo(f"\n{name}{about}")
        print_table(
            ["  bin", "rows", "bad", "points" if table else "", "code", "text"],
            [
                (
                    f"  {level.label}",
                    level.counts and level.counts.rows,
                    level.counts and level.counts.bads,
                    _points(version, table[name][at]) if table else "",
                    level.reason,
                    texts.get(level.reason) or "(no text)",
                )
                for at, level in enumerate(levels)
                if level.known
            ],
        )


def _origin(version: ModelVersion) -> str:
    training, imported = version.training, version.imported
    origin = (
        f"Imported from the {imported.source} file {imported.fingerprint}. " if imported else ""
    )
    rejects = (
        f" {training.inferred:,} are rejects, at an assumed {training.reject_odds} times the odds."
    )
    rows = f"Made with {training.rows:,} rows, {training.bads:,} bad."
    return origin + rows + rejects * bool(training.inferred)


def _points(version: ModelVersion, units: object) -> object:
    return plain(units / version.scale.per_point) if isinstance(units, int) else "by its value"
