"""Numbers as people and spreadsheets write them. Where a spelling has two readings, it asks."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adapters.files.table import ReadOptions, Table
from domain.arrays import Flags, Floats
from domain.binning import MISSING, UNREADABLE
from domain.errors import InvalidError
from domain.features import Input

_MARKS = {"point": (".", ","), "comma": (",", ".")}
_TIDYING = (
    ("\u2212", "-"),
    (r"^([+-]?)[$€£¥]\s*|[\s\x{a0}\x{202f}]*[$€£¥%]$", r"\1"),
    (r"^\([$€£¥]?(.*)\)$", r"-\1"),
)
_OTHER_GROUPING = "' \u2019\u00a0\u202f"


def _pattern(style: str) -> str:
    decimal, grouping = _MARKS[style]
    whole = rf"(\d+|[1-9]\d{{0,2}}([{grouping}{_OTHER_GROUPING}]\d{{3}})+)"
    return rf"^[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


def _matches(texts: Any, pattern: str) -> Flags:
    found: Flags = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    return found


class _Column:
    """The work is done once for each distinct text."""

    def __init__(self, cells: Any, blanks: Collection[str]) -> None:
        encoded = cells.combine_chunks().dictionary_encode()
        self.rows, self.typed = encoded.indices.to_numpy(), encoded.dictionary
        self.blank = pc.is_in(self.typed, pa.array(["", *blanks])).to_numpy(zero_copy_only=False)
        self.texts = self.typed
        if not (_matches(self.typed, r"^[-+\d.,eE]*$") | self.blank).all():
            for pattern, replacement in _TIDYING:
                self.texts = pc.replace_substring_regex(self.texts, pattern, replacement)
        self.reads = {
            style: _matches(self.texts, _pattern(style)) & ~self.blank for style in _MARKS
        }

    def numbers(self, style: str) -> Floats:
        decimal, grouping = _MARKS[style]
        texts = self.texts.filter(pa.array(self.reads[style]))
        texts = pc.replace_substring_regex(texts, f"[{grouping}{_OTHER_GROUPING}]|^[+]", "")
        numbers = np.where(self.blank, MISSING, UNREADABLE)
        numbers[self.reads[style]] = pc.cast(pc.replace_substring(texts, decimal, "."), "float64")
        return numbers


def read_numbers(
    table: Table, inputs: Mapping[str, Input], options: ReadOptions
) -> dict[str, Floats]:
    """Encoded as `domain.binning` describes."""
    columns = {name: _Column(table.columns[name], each.missing_as) for name, each in inputs.items()}
    style = options.decimal or _decimal_style(table, columns)
    found = {}
    for name, column in columns.items():
        numbers = column.numbers(style)
        percents = _matches(column.typed, "%$") & np.isfinite(numbers)
        if options.percent == "fraction":
            numbers[percents] = [float(f"{each / 100:.15g}") for each in numbers[percents]]
        elif options.percent is None and percents.any() and inputs[name].type != "integer":
            raise _ambiguous(
                table, name, column, percents, "--percent number or --percent fraction"
            )
        found[name] = numbers[column.rows]
    return found


def _decimal_style(table: Table, columns: Mapping[str, _Column]) -> str:
    """Whichever style alone explains some cell. 1,234 and 1.234 on their own explain neither."""
    point = sum(int((c.reads["point"] & ~c.reads["comma"]).sum()) for c in columns.values())
    comma = sum(int((c.reads["comma"] & ~c.reads["point"]).sum()) for c in columns.values())
    if point or comma:
        return "point" if point >= comma else "comma"
    # Files with semicolons come from places where a point may group thousands.
    doubtful = "[.,]" if table.separator == ";" else ","
    for name, column in columns.items():
        if (found := _matches(column.texts, doubtful) & column.reads["point"]).any():
            raise _ambiguous(table, name, column, found, "--decimal point or --decimal comma")
    return "point"


def _ambiguous(table: Table, name: str, column: _Column, which: Flags, fix: str) -> InvalidError:
    row = int(which[column.rows].argmax())
    typed = column.typed[column.rows[row]]
    return InvalidError(f'Line {table.lines[row]}, {name}: "{typed}" has two readings. Give {fix}.')
