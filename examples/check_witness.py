"""Derives a snapshot's witness without Node: python check_witness.py STORE LIBRARY SNAPSHOT

It takes only the decoding of records from the Python package, and follows docs/seals.md for the rest.
"""

import hashlib
import sys

from firndb.line import Line
from firndb.names import escape
from firndb.records import Page, Snapshot
from firndb.storage import Storage


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def merkle_root(leaves: list[str]) -> bytes:
    """As in RFC 6962, over lines of text."""
    if len(leaves) == 1:
        return sha256(b"\x00" + leaves[0].encode())
    split = 1 << ((len(leaves) - 1).bit_length() - 1)
    return sha256(b"\x01" + merkle_root(leaves[:split]) + merkle_root(leaves[split:]))


def reached(line: Line, symbol: str, page: str) -> set[str]:
    keys = {line.key("index", symbol, page)}
    for child in line.require(Page, line.key("index", symbol, page)).children:
        keys |= {line.key("data", symbol, child.name)} if child.segment else reached(line, symbol, child.name)
    return keys


def witness(line: Line, name: str) -> str:
    snapshot = line.require(Snapshot, f"snapshot/{escape(name)}")
    pins = sorted(snapshot.pins, key=lambda pin: escape(pin.symbol))
    fields = [snapshot.metadata]
    for pin in pins:
        v = pin.version
        fields += map(str, [pin.symbol, v.version, v.index, v.rows, v.committed_at_ms, v.known_at_ms, v.operation])
        fields += ["" if v.message is None else f"={v.message}"]
        fields += [] if v.author is None else ["", v.author]
    description = b"".join(b"%d:%s," % (len(field.encode()), field.encode()) for field in fields)

    rounds = [[f"{sha256(description).hex()} snapshot/{escape(name)}"]]
    for pin in pins:
        keys = sorted(reached(line, pin.symbol, pin.version.index))
        entries = [f"{sha256(line.storage.read(line.path(key)) or b'').hex()} {key}" for key in keys]
        rounds += [entries[start : start + 64] for start in range(0, len(entries), 64)]
    return "firn1-" + merkle_root([merkle_root(entries).hex() for entries in rounds]).hex()


if __name__ == "__main__":
    store, library, snapshot = sys.argv[1:]
    print(witness(Line(Storage(store), "default", library).opened(), snapshot))
