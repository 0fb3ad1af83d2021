"""Decodes the packed columns of a segment, with pyarrow alone. It follows docs/format.md, and is written to be read, not to be quick."""
import base64
import struct

import pyarrow as pa

BLOCK_ROWS = 1024


def padded(length):
    return length + -length % 8


def plane(data, at, rows, bits):
    """Each row's `bits` bits, and where the plane ends."""
    words = (-(-rows // 4) * bits + 31) // 32
    lanes = [int.from_bytes(b"".join(data[at + 16 * word + 4 * lane :][:4] for word in range(words)), "little") for lane in range(4)]
    return [lanes[row % 4] >> (row // 4 * bits) & (1 << bits) - 1 for row in range(rows)], at + 16 * words


def block(data, at, rows, size):
    """Each row's `size` bytes or None, and where the block ends."""
    first, base, step, width, is_delta, exponent, nulls, exceptions = struct.unpack_from("<qqQBBBBH", data, at)
    at += 32
    present = 0 if nulls == 2 else -1
    if nulls == 1:
        present = int.from_bytes(data[at : at + (rows + 7) // 8], "little")
        at += padded((rows + 7) // 8)
    low, at = plane(data, at, rows, min(width, 32))
    high, at = plane(data, at, rows, max(width - 32, 0))
    integers = [base + (low[row] | high[row] << 32) * step for row in range(rows)]
    if is_delta:
        integers[0] = first
        for row in range(1, rows):
            integers[row] += integers[row - 1]
    values = [(integer % 2**64).to_bytes(8, "little") for integer in integers]
    if exponent != 255:
        values = [struct.pack("<d" if size == 8 else "<f", struct.unpack("<q", value)[0] / float(10**exponent)) for value in values]
    for n, row in enumerate(struct.unpack_from(f"<{exceptions}H", data, at + 8 * exceptions)):
        values[row] = data[at + 8 * n :][:8]
    return [bytes(value[:size]) if present >> row & 1 else None for row, value in enumerate(values)], at + padded(10 * exceptions)


def blocks(data, at, rows, size):
    values = []
    for start in range(0, rows, BLOCK_ROWS):
        more, at = block(data, at, min(BLOCK_ROWS, rows - start), size)
        values += more
    return values


def unpack(data, rows, type):
    if pa.types.is_primitive(type):
        size = type.byte_width
        return pa.array(blocks(data, 0, rows, size), pa.binary(size)).view(type)
    count, length, _ = struct.unpack_from("<III", data)
    offsets, start = struct.unpack_from(f"<{count + 1}i", data, 12), 16 + 4 * count
    entries = [bytes(data[start + begin : start + end]) for begin, end in zip(offsets, offsets[1:])]
    codes = pa.array(blocks(data, padded(start + length), rows, 4), pa.binary(4)).view(pa.int32())
    if pa.types.is_dictionary(type):
        return pa.DictionaryArray.from_arrays(codes.cast(type.index_type), pa.array(entries, type.value_type), ordered=type.ordered)
    return pa.array([None if code is None else entries[code] for code in codes.to_pylist()], type)


def unpack_segment(segment):
    """The table with each packed column in its true type."""
    for position, field in enumerate(segment.schema):
        metadata = field.metadata or {}
        if metadata.get(b"ARROW:extension:name") == b"firn.packed":
            type = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(metadata[b"ARROW:extension:metadata"]))).field(0).type
            data = memoryview(segment[position][0].as_py())
            segment = segment.set_column(position, pa.field(field.name, type, field.nullable), unpack(data, len(segment), type))
    return segment
