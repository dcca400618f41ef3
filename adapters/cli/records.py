"""Legal holds, erasure and purging."""

from typing import Annotated

import typer

from adapters.cli.client import Client, segment
from adapters.cli.options import Filters, Json, Whom, filters_of
from adapters.cli.output import print_json, print_table, say

app = typer.Typer(help="Place holds, erase on request, and purge.", no_args_is_help=True)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would be erased.")]


@app.command()
def hold(
    matter: Annotated[str, typer.Option(help="The case or inquiry, by its reference.")],
    filters: Filters = None,
) -> None:
    """Hold every decision that meets the filters, later ones too, and print the hold's id."""
    client, covers = Client.from_environment(), filters_of(filters)
    typer.echo(client.post("/holds", {"matter": matter, "covers": covers})["id"])
    [total] = client.get("/decisions/counts", **covers)["items"]
    say(f"It covers {total['count']:,} decisions now.")


@app.command()
def release(hold_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Release a hold."""
    released = Client.from_environment().post(f"/holds/{segment(hold_id)}/release")
    say(f"The hold {released['id']} is released.")


@app.command()
def holds(as_json: Json = False) -> None:
    """List holds, oldest first."""
    items = Client.from_environment().get("/holds")["items"]
    if as_json:
        print_json(items)
        return
    columns = ["id", "matter", "placed_by", "placed_at", "released_at"]
    rows = []
    for each in items:
        covers = " ".join(f"{k}={v}" for k, v in each["covers"].items() if v is not None)
        rows.append([*map(each.get, columns), covers or "everything"])
    print_table([*columns, "covers"], rows)


@app.command()
def erase(whom: Whom, dry_run: DryRun = False) -> None:
    """Erase a person's decisions for good, and print their ids."""
    erased = Client.from_environment().post("/erasures", {"dry_run": dry_run} | filters_of(whom))
    typer.echo("\n".join(erased["decisions"]))
    say(f"{'Erased' if erased['entry'] else 'Would erase'} {len(erased['decisions']):,} decisions.")


@app.command()
def purge(dry_run: DryRun = False) -> None:
    """Erase, for good, every decision that is past retention and under no hold."""
    pages = Client.from_environment().pages("/purge", dry_run=dry_run)
    count = sum(len(page["decisions"]) for page in pages)
    typer.echo(f"{'Would purge' if dry_run else 'Purged'} {count:,} decisions.")
