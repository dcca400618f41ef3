"""Replaying decisions on a running service."""

import json
from collections import Counter
from typing import Annotated, Any

import typer

from adapters.cli.client import Client
from adapters.cli.options import Json
from adapters.cli.output import print_json
from domain.errors import InvalidError

app = typer.Typer()


@app.command()
def replay(
    decision_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Replay the whole log.")] = False,
    as_json: Json = False,
) -> None:
    """Recompute decisions from what is stored. Exits with 1 on a mismatch or tampering."""
    if everything == (decision_id is not None):
        raise InvalidError("Give either a decision's id or --all.")
    client = Client.from_environment()
    if everything:
        counts, results = _replay_all(client)
        report: Any = {"counts": counts, "failures": results}
    else:
        report = client.post("/replay", {"decision_id": decision_id})
        results = [report]
    if as_json:
        print_json(report)
    else:
        for result in results:
            _print_result(result)
        if everything:
            totals = ", ".join(f"{count:,} {status}" for status, count in counts.items())
            typer.echo(
                f"Replayed {counts.total():,} decisions" + (f": {totals}." if totals else ".")
            )
    if any(result["status"] in ("mismatch", "tampered") for result in results):
        raise typer.Exit(1)


def _replay_all(client: Client) -> tuple[Counter[str], list[Any]]:
    counts: Counter[str] = Counter()
    failures = []
    for page in client.pages("/replay/all"):
        counts.update(page["counts"])
        failures += page["failures"]
    return counts, failures


def _print_result(result: Any) -> None:
    detail = f" ({result['detail']})" if result["detail"] else ""
    typer.echo(f"{result['decision_id']}: {result['status']}{detail}")
    for each in result["differences"]:
        field, stored, replayed = (json.dumps(each[key]) for key in ("field", "stored", "replayed"))
        typer.echo(f"  {field}: stored {stored}, replayed {replayed}")
