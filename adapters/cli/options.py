"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DEFAULT_DATA_DIR = Path(".lendglass")
DEFAULT_PORT = 8000

InputFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]
Out = Annotated[Path, typer.Option(help="The file to write.", dir_okay=False)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

DataDir = Annotated[
    Path, typer.Option(envvar="LENDGLASS_DATA_DIR", help="Where the service keeps its files.")
]
DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        envvar="LENDGLASS_DATABASE_URL", help="A PostgreSQL database, in place of the embedded one."
    ),
]
Port = Annotated[int, typer.Option(envvar="LENDGLASS_PORT", min=0, max=65535)]
Workers = Annotated[int, typer.Option(envvar="LENDGLASS_WORKERS", min=1, help="Server processes.")]

Encoding = Annotated[str, typer.Option(help="The data file's text encoding.")]
Decimal = Annotated[
    Literal["point", "comma"] | None,
    typer.Option(help="The decimal mark, where the file does not make it plain."),
]
Percent = Annotated[
    Literal["number", "fraction"] | None, typer.Option(help="Whether 45% means 45 or 0.45.")
]
