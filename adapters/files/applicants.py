"""From a table of text to the values, outcomes and weights of applicants."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adapters.files.numbers import read_numbers
from adapters.files.table import ReadOptions, Table, read_table
from domain.arrays import Flags, Floats
from domain.binning import MISSING, NO_BIN, UNREADABLE, Binner
from domain.errors import Fault, InvalidError
from domain.features import Input
from domain.training.sample import Sample
from domain.training.spec import DataSpec, Spec

_WEIGHT = Input(type="number", min=0)
_NO_OUTCOME = ("", "na", "n/a", "#n/a", "nan", "null", "?", ".")


def read_values(table: Table, inputs: Mapping[str, Input], options: ReadOptions) -> Floats:
    numeric = {name: each for name, each in inputs.items() if not each.is_category}
    numbers = read_numbers(table, numeric, options)
    values = np.empty((len(table.lines), len(inputs)))
    for at, (name, each) in enumerate(inputs.items()):
        if each.is_category:
            texts = pa.array([*each.categories, "", *each.missing_as])
            codes = [
                *range(len(each.categories)),
                *[MISSING] * (1 + len(each.missing_as)),
                UNREADABLE,
            ]
            positions = pc.index_in(table.columns[name], texts).fill_null(-1).to_numpy()
            values[:, at] = np.array(codes)[positions]
        else:
            values[:, at] = numbers.pop(name)
    values[list(table.ragged)] = UNREADABLE
    return values


def read_sample(path: Path, spec: Spec, options: ReadOptions) -> tuple[Sample, int]:
    """The rows that have an outcome, and how many have none. Any invalid value is an error."""
    inputs: dict[str, Input] = dict(spec.features)
    if spec.data.weight:
        inputs[spec.data.weight] = _WEIGHT
    table = read_table(path, [*inputs, spec.data.target], options)
    if table.ragged:
        faults = [Fault(f"line {table.lines[row]}", why) for row, why in table.ragged.items()]
        raise InvalidError(f"{len(faults):,} rows of {path} do not fit its header.", faults[:10])
    known, bad = _outcomes(table, spec.data)
    values = read_values(table, inputs, options)
    invalid = (Binner(inputs, [()] * len(inputs)).locate(values).bins == NO_BIN) & known[:, None]
    if invalid.any():
        faults = [
            _invalid_column(table, name, each, rows)
            for (name, each), rows in zip(inputs.items(), invalid.T, strict=True)
            if rows.any()
        ]
        raise InvalidError(f"{path} has values that the spec does not allow.", faults)
    weights = values[:, -1] if spec.data.weight else np.ones(len(values))
    sample = Sample(values[:, : len(spec.features)], bad, weights)
    return (sample if known.all() else sample[known]), int((~known).sum())


def _outcomes(table: Table, data: DataSpec) -> tuple[Flags, Flags]:
    encoded = table.columns[data.target].combine_chunks().dictionary_encode()
    labels = [_label(text) for text in encoded.dictionary.to_pylist()]
    bad = _label(str(data.bad))
    distinct = set(labels) - set(_NO_OUTCOME)
    if bad not in distinct or len(distinct) != 2:
        shown = ", ".join(f'"{text[:40]}"' for text in encoded.dictionary[:10].to_pylist())
        raise InvalidError(
            f'The column {data.target} must hold "{data.bad}" for bad and one other value for '
            f"good, or be empty where the outcome is unknown. It holds {shown or 'nothing'}."
        )
    rows = encoded.indices.to_numpy()
    return np.isin(labels, list(distinct))[rows], (np.array(labels) == bad)[rows]


def _label(text: str) -> str:
    """A spreadsheet turns 1 into 1.0, and a typist Bad into bad."""
    with suppress(ValueError):
        return f"{float(text.replace(',', '.')):g}"
    return text.casefold()


def _invalid_column(table: Table, name: str, declared: Input, rows: Flags) -> Fault:
    first, others = int(rows.argmax()), int(rows.sum()) - 1
    typed = table.columns[name][first].as_py()
    where = f"on line {table.lines[first]}" + (f" (and {others:,} more)" if others else "")
    if not typed:
        return Fault(name, f"is empty {where}. To allow that, set missing = true.")
    return Fault(
        name,
        f'is "{typed[:60]}" {where}, and must be {declared.expectation}. '
        "Correct the file, or the feature's min, max, special, categories or missing_as.",
    )
