"""Categories are stored with the rows that have values. A copy in the field's metadata serves where there are none."""

from base64 import b64decode, b64encode

import pyarrow as pa

KEY = b"firndb.categories"
#: Each segment repeats its fields' metadata.
MAX_BYTES = 16_384


def with_categories(field: pa.Field, array: pa.Array) -> pa.Field:
    """An order is always noted, since later rows must keep to it."""
    if not isinstance(array, pa.DictionaryArray) or not 0 < array.dictionary.nbytes <= MAX_BYTES:
        return field
    if not array.type.ordered and array.null_count < len(array):
        return field
    table, sink = pa.table({"": array.dictionary}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return field.with_metadata({**(field.metadata or {}), KEY: b64encode(sink.getvalue())})


def noted_categories(field: pa.Field) -> pa.Array | None:
    if KEY not in (field.metadata or {}) or not pa.types.is_dictionary(field.type):
        return None
    noted = pa.ipc.open_stream(b64decode(field.metadata[KEY])).read_all()[0].combine_chunks()
    return noted if noted.type == field.type.value_type else None


def nulls_among(categories: pa.Array, kind: pa.DictionaryType, rows: int) -> pa.ChunkedArray:
    codes = pa.nulls(rows, kind.index_type)
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, categories, ordered=kind.ordered)])


def restored(field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
    noted = noted_categories(field)
    if noted is None or any(len(chunk.dictionary) > 0 for chunk in column.chunks):
        return column
    return nulls_among(noted, field.type, len(column))
