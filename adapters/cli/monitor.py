"""`lendglass monitor`: reports on the log or, before a model is live, on a file."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from adapters.cli import monitor_tables
from adapters.cli.client import Client
from adapters.cli.options import InputFile, Json, filters_of
from adapters.cli.output import print_json, say
from adapters.cli.reading import reads_data
from adapters.files.disk import read_bytes, read_text
from domain.errors import InvalidError

if TYPE_CHECKING:
    from adapters.files.assessed import AssessedFile
    from adapters.files.cells import ReadOptions
    from domain.decision import Decider

app = typer.Typer(help="Stability, performance and fairness.", no_args_is_help=True)

Scope = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME=VALUE]...", help="model, model_version, from, to; by or months."),
]
Version = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="With --data.")]
Data = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="In place of the log.")
]
Target = Annotated[str | None, typer.Option(help="The file's column of outcomes.")]
Bad = Annotated[str | None, typer.Option(help="Its value for a bad outcome.")]
_ALARMING = 0.01
ATTRIBUTE = "A column of groups; or NAME=COLUMN,COLUMN,... for columns of probabilities."


@app.command()
@reads_data
def stability(
    scope: Scope = None,
    version: Version = None,
    data: Data = None,
    as_json: Json = False,
    *,
    options: "ReadOptions",
) -> None:
    """How applicants differ from those that the version was made with. Exits with 1 on an alert."""
    if version or data:
        from domain.monitoring.stability import StabilityCounter

        decider, file = _assessed(scope, version, data, [], options)
        (counter := StabilityCounter(decider)).add(file.traces)
        report: Any = asdict(counter.result()) | {"invalid": int((~file.valid).sum())}
        if report["invalid"] >= _ALARMING * len(file.valid):
            report["alerts"].append(
                f"{report['invalid']:,} rows are outside what the version takes"
            )
    else:
        report = Client.from_environment().get("/monitoring/stability", **filters_of(scope))
    months = (report.get("months") or {}).items()
    alerts = report["alerts"] + [f"{month}: {a}" for month, own in months for a in own["alerts"]]
    _show(report, monitor_tables.print_stability, as_json, alerts)


@app.command()
@reads_data
def performance(
    scope: Scope = None,
    version: Version = None,
    data: Data = None,
    target: Target = None,
    bad: Bad = None,
    date: Annotated[
        str | None, typer.Option(help="The file's column of dates, for vintages.")
    ] = None,
    date_format: str | None = None,
    as_json: Json = False,
    *,
    options: "ReadOptions",
) -> None:
    """How well scores foretold repayment. Exits with 1 on an alert."""
    if version or data:
        import numpy as np

        from adapters.files.dates import read_dates
        from domain.monitoring.fairness import BAD
        from domain.monitoring.performance import PerformanceCounter

        if not (target and bad):
            raise InvalidError("Name the file's outcomes, with --target and --bad.")
        decider, file = _assessed(scope, version, data, [target, date], options)
        known, months = file.performance(target, bad), np.zeros(file.valid.sum(), np.int64)
        if date:
            months += (
                read_dates(file.table, date, file.valid, date_format).astype("M8[M]").astype(int)
                + 1970 * 12
            )
        counter = PerformanceCounter(decider.version.scale)
        counter.add(file.traces, known == BAD, known > 0, months)
        report = asdict(counter.result())
    else:
        report = Client.from_environment().get("/monitoring/performance", **filters_of(scope))
    _show(report, monitor_tables.print_performance, as_json, report["alerts"])


@app.command()
@reads_data
def fairness(
    scope: Scope = None,
    version: Version = None,
    data: Data = None,
    attribute: Annotated[list[str] | None, typer.Option(help=ATTRIBUTE)] = None,
    reference: Annotated[str | None, typer.Option(help="The group to compare with.")] = None,
    target: Target = None,
    bad: Bad = None,
    as_json: Json = False,
    *,
    options: "ReadOptions",
) -> None:
    """Outcomes by protected group, and proxies. Exits with 1 on a flag."""
    if version or data:
        import numpy as np

        from adapters.files.observations import columns_of_attribute, read_groups
        from domain.monitoring.fairness import FairnessCounter, require_reference

        if not attribute:
            raise InvalidError("Name the file's groups, with --attribute.")
        columns = [column for each in attribute for column in columns_of_attribute(each)[1]]
        decider, file = _assessed(scope, version, data, [target, *columns], options)
        found = {}
        for each in attribute:
            people = read_groups(file.table, each, options)
            counter = FairnessCounter(decider)
            counter.add(
                file.traces, people, np.flatnonzero(file.valid), file.performance(target, bad)
            )
            found[columns_of_attribute(each)[0]] = counter.result(reference)
        require_reference(found.values(), reference)
        report: Any = {"attributes": {name: asdict(each) for name, each in found.items()}}
    else:
        query = {
            "attribute": attribute[0] if attribute else None,
            "reference": reference,
        } | filters_of(scope)
        report = Client.from_environment().get("/monitoring/fairness", **query)
    flags = [flag for each in report["attributes"].values() for flag in each["flags"]]
    _show(report, monitor_tables.print_fairness, as_json, flags)


@app.command()
@reads_data
def alternatives(
    spec: InputFile,
    data: InputFile,
    attribute: Annotated[str, typer.Option(help=ATTRIBUTE)],
    as_json: Json = False,
    *,
    options: "ReadOptions",
) -> None:
    """Look for a less discriminatory model, by dropping or coarsening each feature in turn."""
    from itertools import compress

    import numpy as np

    from adapters.files.applicants import columns_of, sample_in
    from adapters.files.observations import columns_of_attribute, read_groups
    from adapters.files.table import read_table
    from domain.monitoring.alternatives import Search
    from domain.training.layout import scorable_rows
    from domain.training.spec_text import read_spec

    loaded = read_spec(read_text(spec))
    if loaded.is_typed_in or loaded.data is None:
        raise InvalidError("A typed-in model cannot be fitted again.")
    table = read_table(data, [*columns_of(loaded), *columns_of_attribute(attribute)[1]], options)
    sample, used = sample_in(table, loaded, options)
    used[used] = counted = scorable_rows(loaded, sample)
    people = list(compress(read_groups(table, attribute, options), used))
    groups = sorted({group for each in people for group in each})
    shares = np.array([[each.get(group, 0) for group in groups] for each in people], np.float64)
    search, found = Search(loaded, sample[counted], groups, shares), []
    for each in search.alternatives():
        say(
            f"Tried it {each.change}."
            if each.change.startswith("without")
            else f"Tried {each.change}."
        )
        found.append(each)
    found.sort(key=lambda each: -each.adverse_impact_ratio)
    report = {
        "groups": search.groups,
        "approval_rate": search.approval_rate,
        "alternatives": list(map(asdict, [search.baseline, *found])),
    }
    _show(report, monitor_tables.print_alternatives, as_json, [])


def _assessed(
    scope: list[str] | None,
    version: Path | None,
    data: Path | None,
    others: list[str | None],
    options: "ReadOptions",
) -> tuple["Decider", "AssessedFile"]:
    from adapters.files.assessed import AssessedFile
    from domain.decision import Decider

    if not (version and data):
        raise InvalidError("To report on a file, give both --version and --data.")
    if scope:
        raise InvalidError(f"{scope[0]} chooses from the log, and a file is taken whole.")
    decider = Decider(read_bytes(version))
    file = AssessedFile(decider, data, list(filter(None, others)), options)
    if invalid := int((~file.valid).sum()):
        say(f"{invalid:,} rows are not valid, and are left out. `lendglass score` says why.")
    return decider, file


def _show(report: Any, as_tables: Callable[[Any], None], as_json: bool, alerts: list[str]) -> None:
    (print_json if as_json else as_tables)(report)
    if others := sum(report.get("other_versions", {}).values()):
        say(f"{others:,} decisions under other versions are left out.")
    for each in alerts:
        say(f"For review: {each}")
    raise typer.Exit(bool(alerts))
