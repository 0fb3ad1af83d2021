"""Reads any version of a symbol from a folder, with pyarrow alone. It follows docs/format.md.

    python read_symbol.py STORE/APPLICATION/LIBRARY SYMBOL [VERSION]
"""
import re
import sys
import zlib
from pathlib import Path

import pyarrow as pa

from records import decode
from unpack_column import unpack_segment


def escape(name):
    def byte(value):
        letter = chr(value)
        return "!" + letter.lower() if "A" <= letter <= "Z" else letter if re.match("[a-z0-9_-]", letter) else f"~{value:02x}"

    text = "".join(map(byte, name.encode()))
    if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", text):
        text = f"~{ord(text[0]):02x}{text[1:]}"
    if len(text) <= 210:
        return text
    number, text = int("1" + name.encode().hex(), 16), ""
    while number:
        number, digit = divmod(number, 32)
        text = "0123456789abcdefghijklmnopqrstuv"[digit] + text
    text = "~~" + text
    return text if len(text) <= 210 else f"{text[:210]}.more/{text[210:]}"


class Library:
    def __init__(self, folder):
        config = decode(Path(folder, "config").read_bytes(), "config")
        if config["state"] != "live" or config["readFormat"] > 2:
            raise ValueError("the library is deleted, or of a later format")
        self.id, self.folder = config["id"], Path(folder, config["id"])

    def read(self, key):
        return (self.folder / key).read_bytes()

    def record(self, key):
        return decode(self.read(key), f"{self.id}/{key}")

    def has_committed(self, transaction):
        try:
            return self.record(f"transaction/{transaction}")["state"] == "committed"
        except FileNotFoundError:
            return False

    def log(self, symbol):
        """The symbol's entries, and then its intent if that has committed."""
        ref = self.record(f"ref/{escape(symbol)}")
        intents = [ref["intent"]] if ref.get("intent") else []
        if intents and not self.has_committed(ref["intent"]["transaction"]):
            ref, intents = self.record(f"ref/{escape(symbol)}"), []
        spans = ref["spans"] + [span for intent in intents if intent["history"] for span in intent["history"]["spans"]]
        keys = [self.record(f"version/{escape(symbol)}/{span['name']}") for span in spans]
        return [entry for key in keys for entry in key["entries"]] + intents

    def versions(self, symbol):
        """The name of each live version's root page."""
        roots, deleted_through = {}, -1
        for entry in self.log(symbol):
            issued, rewrite = entry["issued"], entry.get("rewrite")
            if issued:
                roots[issued["version"]] = issued["index"]
            if rewrite and rewrite["version"] in roots:
                roots[rewrite["version"]] = rewrite["index"]
            for version in entry["tombstones"]:
                roots.pop(version, None)
            if entry.get("revivedFrom") is not None:
                deleted_through = min(deleted_through, entry["revivedFrom"] - 1)
            elif entry["tombstoneAll"] is not None:
                deleted_through = max(deleted_through, entry["tombstoneAll"])
        return {version: root for version, root in roots.items() if version > deleted_through}

    def segment(self, symbol, child):
        data = self.read(f"data/{escape(symbol)}/{child['name']}")
        ends = child["segment"]["pieceEnds"]
        if [zlib.crc32(data[start:end]) for start, end in zip([0, *ends], ends)] != child["segment"]["checksums"]:
            raise ValueError(f"segment {child['name']} fails its checksum")
        return unpack_segment(pa.ipc.open_file(data).read_all())

    def segments(self, symbol, page):
        """The tables below a page, with the names that their columns have in that page."""
        mappings = {at: each["mapping"] for each in page.get("mappings", []) for at in each["children"]}
        for at, child in enumerate(page["children"]):
            renamed = {pair["from"]: pair["to"] for pair in mappings.get(at, [])}
            below = None if child["segment"] else self.record(f"index/{escape(symbol)}/{child['name']}")
            for table in self.segments(symbol, below) if below else [self.segment(symbol, child)]:
                kept = [name for name in table.column_names if renamed.get(name, name) is not None]
                yield table.select(kept).rename_columns([renamed.get(name, name) for name in kept])

    def table(self, symbol, version=None):
        roots = self.versions(symbol)
        root = self.record(f"index/{escape(symbol)}/{roots[max(roots) if version is None else version]}")
        message = root["schemas"][0] + bytes(-len(root["schemas"][0]) % 8)
        schema = pa.ipc.read_schema(pa.py_buffer(b"\xff" * 4 + len(message).to_bytes(4, "little") + message))

        def conform(segment):
            columns = [
                segment[field.name].cast(field.type, safe=False) if field.name in segment.column_names else pa.nulls(len(segment), field.type)
                for field in schema
            ]
            return pa.table(columns, schema=schema)

        return pa.concat_tables([schema.empty_table(), *map(conform, self.segments(symbol, root))])


if __name__ == "__main__":
    print(Library(sys.argv[1]).table(sys.argv[2], *map(int, sys.argv[3:])))
