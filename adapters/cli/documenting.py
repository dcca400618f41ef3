"""`lendglass models document`."""

from pathlib import Path
from typing import Any

import typer

from adapters.cli.client import Client
from adapters.cli.models import VersionOrFile, fetch_version
from adapters.cli.options import Out
from adapters.cli.output import say
from adapters.files.disk import refuse_to_overwrite, write_file
from domain.errors import LendglassError

app = typer.Typer()


@app.command()
def document(version: VersionOrFile, out: Out) -> None:
    """Write the model document as one printable page. An id adds what the log shows."""
    from adapters.printing.model_document import model_document, unwritten
    from domain.decision import Decider
    from domain.version import read_version

    refuse_to_overwrite(out, Path(version) if Path(version).is_file() else None)
    body, record = fetch_version(version)
    decider, logged, earlier = Decider(body), {}, None
    if record:
        client = Client.from_environment()
        logged = {"record": record} | {
            name: _report(client, name, record["id"], **query)
            for name, query in [
                ("stability", {"by": "month"}),
                ("performance", {}),
                ("fairness", {}),
            ]
        }
        if before := _predecessor(client, record):
            earlier = read_version(fetch_version(before)[0])
    write_file(out, model_document(decider, logged, earlier).encode())
    if missing := unwritten(decider.version):
        say(f"Still to be written in the spec: {', '.join(missing)}.")


def _report(client: Client, name: str, version: str, **query: str) -> Any:
    """Or why it is not there: a modeller's key, for one, may not read fairness."""
    try:
        return client.get(f"/monitoring/{name}", model_version=version, **query)
    except LendglassError as error:
        if error.code not in ("forbidden", "no_protected_store", "invalid"):
            raise
        return "This model has decided nothing yet." if error.code == "invalid" else error.message


def _predecessor(client: Client, record: Any) -> str | None:
    """The last version of the model to be activated before this one was, or else by now."""
    activations = sorted(
        (event["at"], each["id"])
        for each in client.get("/versions")["items"]
        for event in each["history"]
        if each["model"] == record["model"] and event["action"] == "activated"
    )
    ids: list[str] = [each for _, each in activations] + [record["id"]]
    return next(reversed(ids[: ids.index(record["id"])]), None)
