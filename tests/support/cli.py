"""Runs `lendglass` in the test's own process."""

import csv
import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from adapters.cli.main import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


def lendglass(*arguments, expect=0, bank=None, role=None):
    """With `expect=None`, a check may pass or find something."""
    environment = {"LENDGLASS_URL": bank.url, "LENDGLASS_KEY": bank.key(role)} if bank else {}
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["lendglass", *map(str, arguments)]),
        patch.dict(os.environ, environment),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stopped:
            result = Result(stopped.code, out.getvalue(), err.getvalue())
    assert result.code in ((0, 1) if expect is None else (expect,)), result
    return result


def scored(version, data, *options):
    """The rows that `score` writes beside the version."""
    out = Path(version).with_name("scored.csv")
    lendglass("score", version, data, "--out", out, *options)
    with out.open() as file:
        return list(csv.DictReader(file))


def reasons_of(row):
    return [code for name, code in row.items() if name.startswith("reason_") and code]


def write_csv(path, rows):
    with Path(path).open("w") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
