"""The one reader of data files. Every cell comes out as the text that was typed."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from domain.arrays import Ints
from domain.errors import Fault, InvalidError, MalformedError

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 100


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot always say for itself."""

    encoding: str = "utf-8"
    decimal: Literal["point", "comma"] | None = None
    percent: Literal["number", "fraction"] | None = None


@dataclass(frozen=True)
class Table:
    columns: dict[str, Any]
    """Arrow arrays of trimmed text."""
    lines: Ints
    """Where each row is in the file, counting from 1."""
    ragged: dict[int, str]
    """By row: why its cells could not be matched to the header. They are all left empty."""
    separator: str


def read_table(path: Path, wanted: Collection[str], options: ReadOptions) -> Table:
    """The header is the line that names the wanted columns. Blank rows are dropped."""
    try:
        header_line, separator, names = _find_header(path, wanted, options)
        cells, skipped = _read_cells(path, header_line, separator, len(names), options)
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, pa.ArrowInvalid) and "UTF8" not in str(error):
            raise MalformedError(f"{path} cannot be read as a table: {error}") from None
        raise MalformedError(
            f"{path} is not {options.encoding} text. Save it as UTF-8, or name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except LookupError:
        raise InvalidError(f"{options.encoding} is not an encoding.") from None
    lines = np.arange(len(cells[0]) + len(skipped)) + header_line + 1
    whole = ~np.isin(lines, list(skipped))
    filled = np.zeros(len(lines), np.bool_)
    filled[whole] = np.logical_or.reduce([pc.binary_length(each).to_numpy() > 0 for each in cells])
    filled[~whole] = [bool(row.text.strip(f'{separator}" \t')) for row in skipped.values()]
    rows, lines = lines[filled], _lines_as_typed(path, cells, skipped, lines, separator)[filled]
    ragged = {
        at: f"has {skipped[rows[at]].actual_columns} cells, and the header has {len(names)}"
        for at in np.flatnonzero(~whole[filled]).tolist()
    }
    source = pa.array((np.cumsum(whole) - 1)[filled], mask=~whole[filled])
    columns = {name: cells[_position(name, names)].take(source).fill_null("") for name in wanted}
    return Table(columns, lines, ragged, separator)


def _lines_as_typed(
    path: Path, cells: list[Any], skipped: dict[int, Any], rows: Ints, separator: str
) -> Ints:
    """A quoted cell may span lines. One that holds whole rows began with a stray quote."""
    whole = np.flatnonzero(~np.isin(rows, list(skipped)))
    spanning = [(row - rows[0], each.text) for row, each in skipped.items()]
    for column in cells:
        found = np.flatnonzero(pc.match_substring_regex(column, "[\r\n]").to_numpy())
        spanning += zip(whole[found].tolist(), column.take(found).to_pylist(), strict=True)
    extra = np.zeros(len(rows) + 1, np.int64)
    for at, text in sorted(spanning):
        later = re.split("\r\n|\r|\n", text)[1:]
        if any(line.count(separator) >= max(len(cells) - 1, 1) for line in later):
            line = rows[at] + extra[: at + 1].sum()
            raise MalformedError(
                f"{path}, line {line}: a quotation mark opens a cell that swallows the rows "
                "after it. Close or remove it."
            )
        extra[at + 1] += len(later)
    return rows + np.cumsum(extra[:-1])


def _find_header(
    path: Path, wanted: Collection[str], options: ReadOptions
) -> tuple[int, str, list[str]]:
    with io.TextIOWrapper(pa.input_stream(path), options.encoding) as text:
        top = [line.lstrip("\ufeff") for line in islice(text, _LINES_ABOVE_HEADER)]
    if any("\0" in line for line in top):
        raise UnicodeError
    sought = {name.casefold() for name in wanted}
    candidates = [
        (number, separator, [cell.strip() for cell in cells])
        for number, line in enumerate(top, 1)
        for separator in _SEPARATORS
        for cells in csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
    ]
    if not any(cells for _, _, cells in candidates):
        raise InvalidError(f"{path} is empty.")
    best = max(candidates, key=lambda each: len(sought & {cell.casefold() for cell in each[2]}))
    found = [cell.casefold() for cell in best[2]]
    if absent := [name for name in wanted if name.casefold() not in found]:
        faults = [Fault(name, "is not a column of the file") for name in absent]
        raise InvalidError(f"{path} lacks {len(absent)} of the columns needed.", faults)
    return best


def _position(name: str, names: list[str]) -> int:
    exact = [at for at, each in enumerate(names) if each == name]
    found = exact or [at for at, each in enumerate(names) if each.casefold() == name.casefold()]
    if len(found) > 1:
        raise InvalidError(f"The file has {len(found)} columns named {name}. Keep one.")
    return found[0]


def _read_cells(
    path: Path, header_line: int, separator: str, width: int, options: ReadOptions
) -> tuple[list[Any], dict[int, Any]]:
    """The columns, and by line the rows that have the wrong number of cells."""
    skipped = {}

    def set_aside(row: Any) -> str:
        skipped[row.number] = row
        return "skip"

    names = [str(at) for at in range(width)]
    table = arrow_csv.read_csv(
        pa.input_stream(path),
        arrow_csv.ReadOptions(
            column_names=names,
            skip_rows=header_line - 1,
            encoding=options.encoding,
            use_threads=False,  # Only then does a skipped row know its number.
        ),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return [pc.utf8_trim_whitespace(column[1:]) for column in table.columns], skipped
