"""Users' data as the Arrow table that is to be stored, and the column that is to be its index."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import pandas as pd
import pyarrow as pa

from ..errors import invalid, misfit
from .categories import with_categories
from .columns import to_array
from .fit import Shape, fitted, inferred
from .labels import name_of
from .long_texts import MIN_ROWS, filled_in, is_text_objects
from .notes import Note, field_of, metadata_of

Data: TypeAlias = (
    "pd.DataFrame | pd.Series | pa.Table | pa.RecordBatchReader | Mapping[str, object] | Sequence[Mapping[str, object]]"
)
#: A column's name; False for no index; None for the frame's own, or else the symbol's.
IndexName: TypeAlias = str | Literal[False] | None

UNNAMED = "index"


@dataclass(frozen=True)
class Converted:
    #: An empty list fits any table.
    rows: "pa.Table | pa.RecordBatchReader | list[object]"
    index: IndexName
    #: The columns that were the levels of the frame's index.
    levels: Sequence[str] = ()
    #: Its index is unnamed integers, which may be only what pandas has left on filtered rows.
    is_numbered: bool = False


def has_row_numbers(frame: pd.DataFrame) -> bool:
    """Whether its index may be only the numbers that pandas gave the rows, perhaps filtered or shuffled since."""
    is_numbers = pd.api.types.is_integer_dtype(frame.index) or frame.index.inferred_type == "empty"
    return bool(frame.index.names == [None] and is_numbers)


def streamed(data: Data, index: IndexName, stored: Shape | None) -> Converted:
    """As `converted`, but a long frame with text gives a stream."""
    if not isinstance(data, pd.DataFrame) or len(data) < MIN_ROWS:
        return converted(data, index, stored)
    known = dict(zip(stored.schema.names, stored.schema.types, strict=True)) if stored else {}
    long = {name_of(label): values for label, values in data.items() if is_text_objects(values)}
    texts = {name: values.to_numpy() for name, values in long.items() if known.get(name, pa.string()) == pa.string()}
    result = converted(data, index, stored, left_out=texts.keys())
    return replace(result, rows=filled_in(result.rows, texts)) if texts else result


def converted(
    data: Data, index: IndexName, stored: Shape | None, *, is_whole: bool = True, left_out: Container[str] = ()
) -> Converted:
    """The columns that are `left_out` are text, and come as nulls.

    A partition of a larger frame is not whole, and its numbers may count from 0 by chance.
    """
    if isinstance(data, pa.RecordBatchReader) or (isinstance(data, list) and not data):
        return Converted(data, index)
    if isinstance(data, pd.Series):
        data = data.to_frame()
    is_frame = isinstance(data, pd.DataFrame)
    result = _of_frame(data, index, stored, is_whole, left_out) if is_frame else Converted(_of(data), index)
    table: pa.Table = result.rows
    if not stored:
        return result
    # A frame without rows often lacks the index, or every column.
    is_nothing = len(table) == 0 and not result.levels and set(table.column_names) < set(stored.schema.names)
    return Converted([], index) if is_nothing else replace(result, rows=fitted(table, stored))


def _of(data: object) -> pa.Table:
    if hasattr(data, "__arrow_c_stream__"):
        return data if isinstance(data, pa.Table) else pa.table(data)
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        data = {name: [row.get(name) for row in data] for name in dict.fromkeys(name for row in data for name in row)}
    if not isinstance(data, Mapping) or not all(map(pd.api.types.is_list_like, data.values())):
        kinds = "a pandas frame, Arrow data, a dict of columns or a list of dicts"
        raise invalid(f"The data must be {kinds}, but it is a {type(data).__name__}.")
    if len(set(map(len, data.values()))) > 1:
        raise misfit("The columns have different lengths.")
    arrays = {name_of(label): _array_of(name_of(label), values) for label, values in data.items()}
    return pa.table(list(arrays.values()), schema=pa.schema(_field(*each, Note(each[0])) for each in arrays.items()))


def _array_of(name: str, values: object) -> pa.Array:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    return to_array(name, pd.Series(values, dtype=None if hasattr(values, "dtype") else object), may_be_untyped=True)[0]


def _of_frame(
    frame: pd.DataFrame, index: IndexName, stored: Shape | None, is_whole: bool, left_out: Container[str]
) -> Converted:
    if not _keeps_index(frame, index, stored, is_whole):
        return Converted(_table(frame, [], left_out), index)
    levels = _level_names(frame, stored.levels[0] if stored and stored.levels else UNNAMED)
    if stored and not stored.is_empty and len(frame) > 0 and (new := set(levels) - set(stored.schema.names)):
        advice = f"The symbol's is {stored.levels}." if stored.levels else "Leave it out with reset_index(drop=True)."
        raise misfit(f"The frame's index has {sorted(new)}, which the stored rows lack. {advice}")
    table, is_numbered = _table(frame, levels, left_out), has_row_numbers(frame)
    kind = table.schema.types[0]
    is_ordered = pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_integer(kind)
    is_shuffled = is_whole and is_numbered and not frame.index.is_monotonic_increasing
    is_chosen = index is None and is_ordered and not is_shuffled and _takes_index(stored, levels[0])
    if is_shuffled and index is None and not stored:
        index = False
    return Converted(table, levels[0] if is_chosen else index, levels, is_numbered)


def _takes_index(stored: Shape | None, name: str) -> bool:
    """A table with neither rows nor an index gets that of its first rows."""
    if not stored:
        return True
    is_new = name not in stored.schema.names or pa.types.is_null(stored.schema.field(name).type)
    return stored.is_empty and stored.index is None and is_new


def is_default(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and bool(index.equals(pd.RangeIndex(len(index))))


def numbers_of(stored: Shape) -> str | None:
    """The column in which an index without a name was stored."""
    names = [name for name, note in stored.notes.items() if note.level is not None or name == stored.index]
    return next((name for name in (UNNAMED, "__index_level_0__") if name in names), None)


def _keeps_index(frame: pd.DataFrame, index: IndexName, stored: Shape | None, is_whole: bool) -> bool:
    if not has_row_numbers(frame):
        return True
    if stored:
        name = numbers_of(stored)
        return name is not None and name not in frame.columns and len(frame) > 0
    return not (index or is_default(frame.index) or (is_whole and frame.index.equals(pd.RangeIndex(len(frame)))))


def _level_names(frame: pd.DataFrame, free_name: str) -> list[str]:
    """An index without a name gets one that can be typed."""
    taken = set(map(name_of, frame.columns))
    own = [None if label is None else name_of(label) for label in frame.index.names]
    names: list[str] = []
    for at, name in enumerate(own):
        choices = [name, free_name if at == 0 and free_name not in own else None]
        names.append(
            next((each for each in choices if each is not None and each not in taken), f"__index_level_{at}__")
        )
        taken.add(names[-1])
    return names


def _table(frame: pd.DataFrame, levels: list[str], left_out: Container[str]) -> pa.Table:
    names = [*levels, *map(name_of, frame.columns)]
    if len(set(names)) < len(names):
        raise misfit(f"The frame has several columns whose label is {Counter(names).most_common(1)[0][0]!r} as text.")
    if not names and len(frame) > 0:
        raise misfit("The frame has rows, but neither a column nor an index to hold them.")
    # pandas takes a number for a level's name before it takes it for a position.
    unnamed = frame.index.set_names([None] * frame.index.nlevels)
    parts = [
        *((frame.index.names[at], at, unnamed.get_level_values(at)) for at in range(len(levels))),
        *((label, None, values) for label, values in frame.items()),
    ]
    arrays, notes = [], []
    for name, (label, level, values) in zip(names, parts, strict=True):
        # A frame that has an index and no rows is there for its types.
        may_be_untyped = level is None and (len(frame) > 0 or not levels)
        array, dtype = to_array(name, values.iloc[:1] if name in left_out else values, may_be_untyped=may_be_untyped)
        if name in left_out:
            array = pa.nulls(len(frame), array.type)
        if level is not None and dtype == "object" and array.type.num_fields:
            raise misfit(f"The index {name!r} holds tuples or the like. Give it levels with pd.MultiIndex.from_tuples.")
        arrays.append(array)
        notes.append(Note(label, level, dtype))
    fields = list(map(_field, names, arrays, notes))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields, metadata_of(frame, fields, notes)))


def _field(name: str, array: pa.Array, note: Note) -> pa.Field:
    """Python's decimals have no scale but that of their values."""
    field = with_categories(field_of(name, array.type, note), array)
    return inferred(field) if pa.types.is_decimal(array.type) and note.dtype != "arrow" else field
