"""Prints a segment's file that has packed columns. It follows docs/format.md, and uses nothing of Firn.

    python unpack.py SEGMENT

`firn plan SYMBOL --packed` lists a version's files.
"""

import base64
import struct
import sys
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

BLOCK_ROWS = 1024
HEADER = struct.Struct("<QQQBBBBH2x")
NO_EXPONENT = 255
ROWS = np.arange(BLOCK_ROWS)


class Block(NamedTuple):
    first: int
    base: int
    step: int
    width: int
    is_delta: int
    exponent: int
    nulls: int
    exceptions: int
    rows: int
    #: Where its parts start.
    bitmap_at: int
    low_at: int
    high_at: int
    exceptions_at: int


def read_segment(path: str) -> pa.Table:
    stored = pa.ipc.open_file(path).read_all()
    return pa.table(list(map(_column, stored.schema, stored.columns)), stored.column_names)


def _column(field: pa.Field, stored: pa.ChunkedArray) -> pa.ChunkedArray:
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") != b"firn.packed":
        return stored
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(metadata[b"ARROW:extension:metadata"])))
    # A column of an extension type, such as pandas' periods, is packed as the type that stores it.
    kind = getattr(schema.types[0], "storage_type", schema.types[0])
    return pa.chunked_array(
        [unpack(memoryview(chunk.values[0].as_buffer()), len(chunk), kind) for chunk in stored.chunks], kind
    )


def unpack(data: memoryview, rows: int, kind: pa.DataType) -> pa.Array:
    """Raises ValueError or struct.error for bytes that do not follow the format."""
    if pa.types.is_primitive(kind):
        return _fixed(data, rows, kind)
    count, length, _ = struct.unpack_from("<III", data)
    start = 16 + 4 * count
    buffers = [None, pa.py_buffer(bytes(data[12:start])), pa.py_buffer(bytes(data[start : start + length]))]
    entries = pa.Array.from_buffers(pa.binary(), count, buffers)
    entries.validate(full=True)
    codes = _fixed(data[_padded(start + length) :], rows, pa.int32())
    if not pa.types.is_dictionary(kind):
        return entries.take(codes).cast(kind)
    return pa.DictionaryArray.from_arrays(
        codes.cast(kind.index_type), entries.cast(kind.value_type), ordered=kind.ordered
    )


def _padded(length: int) -> int:
    return length + -length % 8


def _blocks(data: memoryview, total: int) -> list[Block]:
    blocks, at = [], 0
    for start in range(0, total, BLOCK_ROWS):
        rows = min(BLOCK_ROWS, total - start)
        first, base, step, width, is_delta, exponent, nulls, exceptions = HEADER.unpack_from(data, at)
        if width > 64 or is_delta > 1 or nulls > 2 or (exceptions if exponent == NO_EXPONENT else exponent > 22):
            raise ValueError("a block's header is out of range")
        low_at = at + HEADER.size + (_padded((rows + 7) // 8) if nulls == 1 else 0)
        low_bytes, high_bytes = (
            ((rows + 3) // 4 * bits + 31) // 32 * 16 for bits in (min(width, 32), max(width - 32, 0))
        )
        parts = (at + HEADER.size, low_at, low_at + low_bytes, low_at + low_bytes + high_bytes)
        blocks.append(Block(first, base, step, width, is_delta, exponent, nulls, exceptions, rows, *parts))
        at = parts[-1] + _padded(10 * exceptions)
    if at != len(data):
        raise ValueError("the blocks do not end where the packed bytes do")
    return blocks


def _plane(pairs: NDArray[np.uint64], starts: list[int], widths: list[int]) -> NDArray[np.uint64]:
    """A row of numbers for each block. Those past the end of the last block mean nothing."""
    numbers = np.zeros((len(starts), BLOCK_ROWS), np.uint64)
    for width in set(widths) - {0}:
        chosen = np.array(widths) == width
        bits = ROWS // 4 * width
        words = pairs.take(np.array(starts)[chosen, None] // 4 + (bits // 32 * 4 + ROWS % 4), mode="clip")
        words >>= (bits % 32).astype(np.uint64)
        words &= np.uint64(2**width - 1)
        numbers[chosen] = words
    return numbers


def _integers(data: memoryview, blocks: list[Block]) -> NDArray[np.uint64]:
    # Each word with the next of its lane above it, since a number may run over into that.
    pairs = np.frombuffer(data, "<u4").astype(np.uint64)
    pairs[:-4] |= pairs[4:] << np.uint64(32)
    integers = _plane(pairs, [each.low_at for each in blocks], [min(each.width, 32) for each in blocks])
    if any(each.width > 32 for each in blocks):
        high = _plane(pairs, [each.high_at for each in blocks], [max(each.width - 32, 0) for each in blocks])
        integers |= high << np.uint64(32)
    integers *= np.array([[each.step] for each in blocks], np.uint64)
    integers += np.array([[each.base] for each in blocks], np.uint64)
    for block, row in zip(blocks, integers, strict=True):
        if block.is_delta:
            row[0] = block.first
            np.cumsum(row, out=row)
    return integers


def _fixed(data: memoryview, rows: int, kind: pa.DataType) -> pa.Array:
    """The blocks' headers are read one by one, and then all their rows at once."""
    blocks, size = _blocks(data, rows), kind.byte_width
    integers = _integers(data, blocks)
    values = integers.astype(f"<u{size}", copy=False)
    valid = np.full((len(blocks), BLOCK_ROWS // 8), 255, np.uint8)
    for at, block in enumerate(blocks):
        if block.exponent != NO_EXPONENT:
            values[at].view(f"<f{size}")[:] = integers[at].view(np.int64) / float(10**block.exponent)
        if count := block.exceptions:
            places = np.frombuffer(data, "<u2", count, block.exceptions_at + 8 * count)
            if places.max() >= block.rows:
                raise ValueError("an exception lies outside its block")
            values[at, places] = np.frombuffer(data, "<u8", count, block.exceptions_at).astype(values.dtype)
        if block.nulls:
            length = (block.rows + 7) // 8
            valid[at, :length] = np.frombuffer(data, np.uint8, length, block.bitmap_at) if block.nulls == 1 else 0
    bitmap = pa.py_buffer(valid) if any(block.nulls for block in blocks) else None
    return pa.Array.from_buffers(kind, rows, [bitmap, pa.py_buffer(values)])


if __name__ == "__main__":
    print(read_segment(sys.argv[1]))
