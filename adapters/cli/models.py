"""Model versions on a running service."""

from typing import Annotated, Any

import typer

from adapters.cli.client import Client
from adapters.cli.options import InputFile, Json, Out
from adapters.cli.output import print_json, print_table, say
from adapters.files.disk import write_file
from domain.errors import NotFoundError

app = typer.Typer(help="Submit, approve and activate model versions.", no_args_is_help=True)

VersionId = Annotated[str, typer.Argument(help="A version's id, or its first 8 or more digits.")]


@app.command()
def submit(version: InputFile) -> None:
    """Submit a trained version for approval, and print its id."""
    record = (
        Client.from_environment().send("POST", "/versions", content=version.read_bytes()).json()
    )
    _report(record)
    typer.echo(record["id"])


@app.command()
def approve(version: VersionId) -> None:
    """Approve a version that someone else submitted."""
    _act(version, "approve")


@app.command()
def activate(version: VersionId) -> None:
    """Make an approved version live. To roll back, activate an earlier one."""
    _act(version, "activate")


@app.command()
def withdraw(version: VersionId) -> None:
    """Stop a version from ever deciding again."""
    _act(version, "withdraw")


@app.command("list")
def list_versions(as_json: Json = False) -> None:
    """List every version, oldest first."""
    records = Client.from_environment().get("/versions")["items"]
    if as_json:
        print_json(records)
    else:
        rows = [(r["id"], _model(r), r["status"], r["history"][0]["actor"]) for r in records]
        print_table(["id", "model", "status", "submitted by"], rows)


@app.command()
def show(version: VersionId, as_json: Json = False) -> None:
    """Show what an approver must read: the history, the policy, and each bin's reason."""
    from adapters.cli.version_sheet import print_version
    from domain.version import read_version

    client = Client.from_environment()
    record = find_version(client, version)
    if as_json:
        print_json(record)
        return
    typer.echo(f"{_model(record)}, version {record['id']}: {record['status']}\n")
    print_table(
        ["at", "action", "by"], [(e["at"], e["action"], e["actor"]) for e in record["history"]]
    )
    print_version(read_version(client.send("GET", f"/versions/{record['id']}/file").content))


@app.command()
def export(version: VersionId, out: Out) -> None:
    """Save a version's file, as it was submitted."""
    client = Client.from_environment()
    write_file(
        out, client.send("GET", f"/versions/{find_version(client, version)['id']}/file").content
    )


def find_version(client: Client, prefix: str) -> Any:
    found = [each for each in client.get("/versions")["items"] if each["id"].startswith(prefix)]
    if len(found) != 1 or len(prefix) < 8:
        raise NotFoundError(
            f"{prefix} is not the id, or 8 or more digits of the id, of one version."
        )
    return found[0]


def _act(version: str, action: str) -> None:
    client = Client.from_environment()
    _report(client.post(f"/versions/{find_version(client, version)['id']}/{action}"))


def _report(record: Any) -> None:
    say(f"Version {record['id'][:12]} of {_model(record)} is {record['status']}.")


def _model(record: Any) -> str:
    return str(record["model"]) + (" (synthetic)" if record["synthetic"] else "")
