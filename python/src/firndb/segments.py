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
            batch = pa.ipc.open_stream(data, options=options).read_next_batch()
            arrays = {position: _unpacked(batch.field(at), batch[at]) for at, position in enumerate(wanted)}
        except (ValueError, IndexError, TypeError, OSError, struct.error) as error:
            raise damaged(placed.key, f"cannot be decoded: {error}") from None
    found = [pa.nulls(rows) if position is None else arrays[position] for position in placed.positions]
    return pa.table([_cast(array, kind) for array, kind in zip(found, schema.types, strict=True)], schema=schema)


def _fetch(line: Line, placed: Placed, wanted: list[int]) -> pa.Buffer:
    """The file as a stream, with zeros in the place of its footer and of the other columns."""
    edges = [0, *placed.segment.piece_ends]
    header = len(edges) - 3 - placed.width
    dictionaries, blanks = list(range(1, header)), b""
    if len(wanted) < placed.width and edges[header] - edges[1] > GAP_BYTES:
        schema = pa.ipc.read_schema(pa.py_buffer(_read_pieces(line, placed, [0])[0][MAGIC_BYTES:]))
        kinds = [_dictionaries_in(kind) for kind in schema.types]
        # pyarrow numbers a dictionary that lies within another otherwise than Firn does.
        if not any(_dictionaries_in(kind.value_type) for own in kinds for kind in own):
            owners = [position for position, own in enumerate(kinds) if own]
            dictionaries = [piece for piece, owner in enumerate(owners, 1) if owner in wanted]
            blanks = _blank_dictionaries(schema)
    body = [header, *(header + 1 + position for position in wanted)]
    pieces = _read_pieces(line, placed, [0, *dictionaries, *body])
    head = b"".join([pieces[0][MAGIC_BYTES:], blanks, *(pieces[piece] for piece in dictionaries)])
    shift = len(head) - edges[header]
    data = np.zeros(edges[-1] + shift, np.uint8)
    data.data[: len(head)] = head
    for piece in body:
        data.data[edges[piece] + shift : edges[piece + 1] + shift] = pieces[piece]
    return pa.py_buffer(data)


def _read_pieces(line: Line, placed: Placed, pieces: list[int]) -> dict[int, memoryview]:
    edges = [0, *placed.segment.piece_ends]
    runs: list[list[int]] = []
    for piece in pieces:
        if not runs or edges[piece] - edges[runs[-1][-1] + 1] >= GAP_BYTES:
            runs.append([])
        runs[-1].append(piece)
    parts = line.storage.read_ranges(line.path(placed.key), [(edges[run[0]], edges[run[-1] + 1]) for run in runs])
    if parts is None:
        raise missing(placed.key)
    found = {
        piece: memoryview(part).cast("B")[edges[piece] - edges[run[0]] : edges[piece + 1] - edges[run[0]]]
        for run, part in zip(runs, parts, strict=True)
        for piece in run
    }
    if any(zlib.crc32(part) != placed.segment.checksums[piece] for piece, part in found.items()):
        raise damaged(placed.key, "fails its checksum")
    return found


def _dictionaries_in(kind: pa.DataType) -> list[pa.DictionaryType]:
    kind = getattr(kind, "storage_type", kind)
    if pa.types.is_dictionary(kind):
        return [kind]
    return [found for at in range(kind.num_fields) for found in _dictionaries_in(kind.field(at).type)]


def _blank_dictionaries(schema: pa.Schema) -> bytes:
    """pyarrow wants every dictionary before a batch. It gets empty ones, which those that are fetched then replace."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, schema) as writer:
        writer.write_batch(pa.record_batch([pa.nulls(0, kind) for kind in schema.types], schema=schema))
    messages = pa.ipc.MessageReader.open_stream(sink.getvalue())
    return b"".join(message.serialize() for message in messages if message.type == "dictionary")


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
