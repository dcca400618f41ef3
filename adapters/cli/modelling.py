"""The modeller's commands. They need no service."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from adapters.cli.options import Decimal, Encoding, InputFile, Json, Out, Percent
from adapters.cli.output import print_json, print_table, say
from adapters.files.disk import read_text, refuse_to_overwrite, write_file
from domain.errors import ConflictError

if TYPE_CHECKING:
    from adapters.files.table import ReadOptions
    from domain.training.sample import Sample
    from domain.training.spec import Spec

app = typer.Typer()


@app.command()
def init(
    example: Annotated[Literal["heloc"], typer.Option(help="The example to start from.")],
    out: Out,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Write a spec to edit and train from."""
    from adapters.examples.heloc import spec_text

    text = spec_text().encode()
    if out.is_file() and out.read_bytes() not in (b"", text) and not force:
        raise ConflictError(f"{out} exists. Give --force to replace it.")
    write_file(out, text)
    say(f"Wrote the {example} spec to {out}.")


@app.command()
def train(
    spec: InputFile,
    data: InputFile,
    out: Out,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    percent: Percent = None,
) -> None:
    """Train a model version, and print its id."""
    from adapters.files.table import ReadOptions
    from domain.approval import missing_texts
    from domain.training.train import train
    from domain.version import version_id, write_version

    refuse_to_overwrite(out, spec, data)
    version = train(*load(spec, data, ReadOptions(encoding, decimal, percent)))
    body = write_version(version)
    write_file(out, body)
    used = version.training
    say(f"Trained on {used.rows:,} rows, {used.bads:,} of them bad; {used.excluded:,} left out.")
    if lacking := list(missing_texts(version)):
        say(f"It cannot be approved until {len(lacking)} reason texts are written:")
        say("\n".join(f"  {fault}" for fault in lacking[:10]) + ("\n  ..." * (len(lacking) > 10)))
    typer.echo(version_id(body))


@app.command()
def evaluate(
    spec: InputFile,
    data: InputFile,
    folds: Annotated[int, typer.Option(min=2)] = 10,
    seed: Annotated[int, typer.Option(min=0, help="Decides which rows share a fold.")] = 0,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    percent: Percent = None,
) -> None:
    """Cross-validate a spec. Bins and weights are fitted afresh in each fold."""
    from adapters.files.table import ReadOptions
    from domain.training.evaluate import cross_validate, summarise
    from domain.training.layout import scorable

    loaded, everyone = load(spec, data, ReadOptions(encoding, decimal, percent))
    sample = scorable(loaded, everyone)
    results = []
    for result in cross_validate(loaded, sample, folds, seed):
        results.append(result)
        say(f"Fold {len(results)} of {folds}: AUC {result['auc']:.4f}")
    summary = summarise(results)
    if as_json:
        print_json(
            {name: asdict(s) for name, s in summary.items()} | {"rows": len(sample), "folds": folds}
        )
    else:
        rows = [(name, f"{s.mean:.4f}", f"{s.sd:.4f}") for name, s in summary.items()]
        print_table([f"{len(sample):,} rows", "mean", "sd"], rows)


@app.command()
def score(
    version: InputFile,
    data: InputFile,
    out: Out,
    keep: Annotated[list[str] | None, typer.Option(help="A column to copy, such as an id.")] = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    percent: Percent = None,
) -> None:
    """Score a file offline: pd, score, outcome and reason codes for each row. Nothing is logged."""
    from adapters.files.scored import score_file
    from adapters.files.table import ReadOptions
    from domain.scorer import Scorer
    from domain.version import read_version

    refuse_to_overwrite(out, version, data)
    scorer = Scorer(read_version(version.read_bytes()))
    rows, refused = score_file(
        scorer, data, out, keep or [], ReadOptions(encoding, decimal, percent)
    )
    say(f"Scored {rows - refused:,} of {rows:,} rows." + " See the error column." * bool(refused))
    if scorer.version.training.synthetic:
        say("This version was trained on synthetic applicants.")


def load(spec: Path, data: Path, options: "ReadOptions") -> tuple["Spec", "Sample"]:
    from adapters.files.applicants import read_sample
    from domain.training.spec import read_spec

    loaded = read_spec(read_text(spec))
    sample, unknown = read_sample(data, loaded, options)
    if unknown:
        say(f"{unknown:,} rows have no outcome, and are left out.")
    return loaded, sample
