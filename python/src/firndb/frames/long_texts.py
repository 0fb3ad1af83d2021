"""Python's strings take as long to convert as the engine takes to store them, so a long frame does both at once."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import misfit
from .columns import to_array

#: Those of a segment, by default.
ROWS_AT_ONCE = 2**18
MIN_ROWS = 2 * ROWS_AT_ONCE


def is_text_objects(values: pd.Series) -> bool:
    return values.dtype == object and isinstance(values.iloc[0], str)


def filled_in(table: pa.Table, texts: dict[str, NDArray[np.object_]]) -> pa.RecordBatchReader:
    """The table's rows, with these values in place of its columns of their names."""

    def batches() -> Iterator[pa.RecordBatch]:
        for start in range(0, len(table), ROWS_AT_ONCE):
            part = table.slice(start, ROWS_AT_ONCE)
            columns = [
                _text(name, texts[name][start : start + ROWS_AT_ONCE]) if name in texts else part[name]
                for name in table.column_names
            ]
            yield from pa.table(columns, schema=table.schema).to_batches()

    return pa.RecordBatchReader.from_batches(table.schema, batches())


def _text(name: str, values: NDArray[np.object_]) -> pa.Array:
    array, _ = to_array(name, pd.Series(values, dtype=object, copy=False), may_be_untyped=False)
    if array.type != pa.string() and array.null_count < len(array):
        raise misfit(f"{name!r} mixes values that no one type holds: text, and {array.type}.")
    return array.cast(pa.string())
