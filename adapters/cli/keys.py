"""API keys."""

from typing import Annotated

import typer

from adapters.cli.client import Client, segment
from adapters.cli.options import DEFAULT_DATA_DIR, DatabaseUrl, DataDir, Json
from adapters.cli.output import print_json, print_table, say

app = typer.Typer(help="Create, revoke and list API keys.", no_args_is_help=True)

Principal = Annotated[str, typer.Argument(help="The person or system, in lower case.")]
_ROLES = "originator, reviewer, modeller, compliance, auditor or admin. May be repeated."


@app.command()
def bootstrap(
    principal: Principal, data_dir: DataDir = DEFAULT_DATA_DIR, database_url: DatabaseUrl = None
) -> None:
    """Print a first admin key, made directly in the database."""
    from adapters.bootstrap import direct_context
    from domain.shape import read
    from service.keys import DATABASE_OWNER, KeyRequest, create_key
    from service.log_identity import require_own_log

    wanted = read(KeyRequest, {"principal": principal, "roles": ["admin"]}, "key")
    with direct_context(data_dir, database_url) as context:
        require_own_log(context)
        typer.echo(create_key(context, DATABASE_OWNER, wanted).key)


@app.command()
def create(principal: Principal, role: Annotated[list[str], typer.Option(help=_ROLES)]) -> None:
    """Print a new key. It cannot be shown again."""
    made = Client.from_environment().post("/keys", {"principal": principal, "roles": role})
    say(f"Key {made['id']} for {made['principal']} ({', '.join(made['roles'])}):")
    typer.echo(made["key"])


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(help="The id that `keys list` shows.")]) -> None:
    """Revoke a key, at once and for good."""
    if key_id.startswith("lg_"):  # A whole key, whose secret must stay out of the URL.
        key_id = key_id.split("_")[1]
    revoked = Client.from_environment().post(f"/keys/{segment(key_id)}/revoke")
    say(f"Key {revoked['id']} of {revoked['principal']} is revoked.")


@app.command("list")
def list_keys(as_json: Json = False) -> None:
    """List every key, without its secret."""
    keys = Client.from_environment().get("/keys")["items"]
    if as_json:
        print_json(keys)
    else:
        rows = [
            (k["id"], k["principal"], ",".join(k["roles"]), k["created_at"], k["revoked_at"])
            for k in keys
        ]
        print_table(["id", "principal", "roles", "created", "revoked"], rows)
