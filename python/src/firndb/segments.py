"""Some columns of one segment, fetched by their pieces and checked."""

import base64
import struct
import zlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from .errors import damaged, missing
from .line import Line
from .packed import unpack
from .records import Child, Segment

MAGIC_BYTES = 8
#: A smaller gap between two pieces costs less to read than another request does.
GAP_BYTES = 32 * 1024


@dataclass
class Placed:
    """A segment in a table."""

    key: str
    child: Child
    segment: Segment
    first_row: int
    #: Of all that the file holds.
    width: int
    #: For each column that is wanted, its position in the file, or None if it is null in all these rows.
    positions: list[int | None]


def read_segment(line: Line, placed: Placed, schema: pa.Schema) -> pa.Table:
    wanted = sorted({position for position in placed.positions if position is not None})
    rows, arrays = placed.child.rows, {}
    if wanted:
        data = _fetch(line, placed, wanted)
        try:
            options = pa.ipc.IpcReadOptions(included_fields=wanted, use_threads=False)
            batch = pa.ipc.open_stream(data[MAGIC_BYTES:], options=options).read_next_batch()
            arrays = {position: _unpacked(batch.field(at), batch[at]) for at, position in enumerate(wanted)}
        except (ValueError, IndexError, TypeError, OSError, struct.error) as error:
            raise damaged(placed.key, f"cannot be decoded: {error}") from None
    found = [pa.nulls(rows) if position is None else arrays[position] for position in placed.positions]
    return pa.table([_cast(array, kind) for array, kind in zip(found, schema.types, strict=True)], schema=schema)


def _fetch(line: Line, placed: Placed, wanted: list[int]) -> pa.Buffer:
    """The file, with zeros in the place of its footer and of the other columns."""
    edges = [0, *placed.segment.piece_ends]
    first_column = len(edges) - 2 - placed.width
    pieces = [*range(first_column), *(first_column + position for position in wanted)]
    ranges: list[tuple[int, int]] = []
    for piece in pieces:
        start = ranges.pop()[0] if ranges and edges[piece] - ranges[-1][1] < GAP_BYTES else edges[piece]
        ranges.append((start, edges[piece + 1]))
    parts = line.storage.read_ranges(line.path(placed.key), ranges)
    if parts is None:
        raise missing(placed.key)
    data = np.zeros(edges[-1], np.uint8)
    for (start, _), part in zip(ranges, parts, strict=True):
        data[start : start + len(part)] = np.frombuffer(part, np.uint8)
    if any(zlib.crc32(data.data[edges[at] : edges[at + 1]]) != placed.segment.checksums[at] for at in pieces):
        raise damaged(placed.key, "fails its checksum")
    return pa.py_buffer(data)


def _unpacked(field: pa.Field, array: pa.Array) -> pa.Array:
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") != b"firn.packed":
        return array
    [kind] = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(metadata[b"ARROW:extension:metadata"]))).types
    return unpack(memoryview(array.values[0].as_buffer()), len(array), getattr(kind, "storage_type", kind))


def _cast(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """A segment may hold a narrower type than the table has by now. Firn has checked that no value changes."""
    if array.type == kind:
        return array
    if isinstance(kind, pa.BaseExtensionType):
        return kind.wrap_array(_cast(getattr(array, "storage", array), kind.storage_type))
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    if pa.types.is_dictionary(kind):
        coded = array if pa.types.is_dictionary(array.type) else array.dictionary_encode()
        entries = _cast(coded.dictionary, kind.value_type)
        return pa.DictionaryArray.from_arrays(coded.indices.cast(kind.index_type), entries, ordered=kind.ordered)
    if pa.types.is_struct(kind):
        children = dict(zip(array.type.names, array.flatten(), strict=True))
        fields = [_cast(children.get(field.name, pa.nulls(len(array))), field.type) for field in kind]
        return pa.StructArray.from_arrays(fields, fields=list(kind), mask=array.is_null())
    return array.cast(kind, safe=False)
