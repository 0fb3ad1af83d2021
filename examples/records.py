"""Decodes a record of either format into plain values, as docs/format.md specifies."""
import json
import struct
import zlib

import pyarrow as pa


def fields(names, **nested):
    """A struct: its fields in their order, each with its own layout where that is not a plain value."""
    return {name: nested.get(name) for name in names.split()}


# Only the records, and the fields of them, that a reader needs. A string is an array in the heap.
VERSION = fields("version index rows committedAtMs knownAtMs operation message author")
SPAN = fields("name")
ENTRY = fields(
    "sequence commitId timeMs knownAtMs latest issued rewrite tombstones tombstoneAll consumed fence"
    " transaction author message absent revivedFrom",
    issued=VERSION,
    rewrite=fields("version index"),
)
INTENT = fields(
    "transaction sequence startedAtMs waitMs issued kept tombstones tombstoneAll consumed once sources history",
    issued=fields("version index"),
    history=fields("spans", spans=[SPAN]),
)
SEGMENT = fields("schema rawBytes pieceEnds checksums", pieceEnds="I", checksums="I")
CHILD = fields("name height segments rows bytes first last segment", segment=SEGMENT)
MAPPING = fields("children mapping", mapping=[fields("from to")])
RECORDS = {
    "config": fields("state sequence id readFormat"),
    "ref": fields(
        "sequence commitIds timeMs nextVersion fence forgottenThrough deletedThrough once spans latest lastApplied intent",
        spans=[SPAN],
        intent=INTENT,
    ),
    "version key": fields("entries", entries=[ENTRY]),
    "index page": fields("schemas children root layouts mappings", schemas=["s"], children=[CHILD], mappings=[MAPPING]),
    "snapshot": fields("state sequence id createdAtMs metadata pins", pins=[fields("symbol version", version=VERSION)]),
    "transaction": fields("state"),
}


def named(value, layout, heap):
    if value is None or layout is None:
        return value
    if isinstance(layout, dict):
        return {name: named(each, inner, heap) for (name, inner), each in zip(layout.items(), value)}
    if isinstance(layout, list):
        return [named(each, layout[0], heap) for each in value]
    offset, length = value
    items = struct.unpack_from(f"<{length}{layout}", heap, offset)
    return items[0] if layout == "s" else list(items)


def decode(data, place):
    if b"%08x" % zlib.crc32(place.encode() + data[:-22] + data[-14:]) != data[-22:-14]:
        raise ValueError(f"{place} fails its checksum")
    file = pa.ipc.open_file(data)
    row = file.read_all().to_pylist()[0]
    if file.metadata[b"firn.format"] == b"1":
        return row
    return named(json.loads(row["json"]), RECORDS[file.metadata[b"firn.kind"].decode()], row["heap"])
