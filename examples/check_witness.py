"""Derives a snapshot's witness. It follows docs/seals.md and docs/format.md, and uses nothing of Firn.

    python check_witness.py STORE LIBRARY SNAPSHOT

STORE is a folder's absolute path, or an s3:// URL. For S3, pyarrow takes the endpoint from AWS_ENDPOINT_URL.
"""

import hashlib
import json
import re
import sys
from collections.abc import Callable
from typing import TypeAlias, cast

import numpy as np
import pyarrow as pa
from pyarrow.fs import FileSystem

Read: TypeAlias = Callable[[str], bytes]
Fields: TypeAlias = list[object]
LONGEST_NAME = 210


def escape(name: str) -> str:
    def escaped(byte: int) -> str:
        letter = chr(byte)
        return (
            letter if re.match("[a-z0-9_-]", letter) else f"!{letter.lower()}" if 65 <= byte <= 90 else f"~{byte:02x}"
        )

    text = "".join(map(escaped, name.encode()))
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", text):
        return f"~{ord(text[0]):02x}{text[1:]}"
    if len(text) <= LONGEST_NAME:
        return text
    text = "~~" + np.base_repr(int("1" + name.encode().hex(), 16), 32).lower()
    return text if len(text) <= LONGEST_NAME else f"{text[:LONGEST_NAME]}.more/{text[LONGEST_NAME:]}"


def unnamed(value: object) -> object:
    """A value of format 1 in the shape that later formats give it."""
    if isinstance(value, dict):
        value = list(value.values())
    return list(map(unnamed, value)) if isinstance(value, list) else value


def record(data: bytes) -> Fields:
    """Its fields, in the order of docs/format.md."""
    [row] = pa.ipc.open_file(data).read_all().to_pylist()
    return cast(Fields, json.loads(row["json"]) if "heap" in row else unnamed(row))


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def merkle_root(leaves: list[str]) -> bytes:
    """As in RFC 6962, over lines of text."""
    if len(leaves) == 1:
        return sha256(b"\x00" + leaves[0].encode())
    split = 1 << ((len(leaves) - 1).bit_length() - 1)
    return sha256(b"\x01" + merkle_root(leaves[:split]) + merkle_root(leaves[split:]))


def reached(read: Read, symbol: str, page: object) -> set[str]:
    key = f"index/{symbol}/{page}"
    keys = {key}
    for name, *_, segment in cast(list[Fields], record(read(key))[1]):
        keys |= {f"data/{symbol}/{name}"} if segment else reached(read, symbol, name)
    return keys


def witness(read: Read, name: str) -> str:
    metadata, pins = record(read(f"snapshot/{escape(name)}"))[4:6]
    fields, rounds = [str(metadata)], list[list[str]]()
    for symbol, version in sorted(cast(list[tuple[str, Fields]], pins), key=lambda pin: escape(pin[0])):
        message, author = [*version, None][6:8]
        fields += map(str, [symbol, *version[:6]])
        fields += ["" if message is None else f"={message}"]
        fields += [] if author is None else ["", str(author)]
        entries = [f"{sha256(read(key)).hex()} {key}" for key in sorted(reached(read, escape(symbol), version[1]))]
        rounds += [entries[start : start + 64] for start in range(0, len(entries), 64)]
    description = b"".join(b"%d:%s," % (len(field.encode()), field.encode()) for field in fields)
    rounds.insert(0, [f"{sha256(description).hex()} snapshot/{escape(name)}"])
    return "firn1-" + merkle_root([merkle_root(entries).hex() for entries in rounds]).hex()


def reader(store: str, library: str) -> Read:
    """Reads the keys under the library's id."""
    filesystem, root = FileSystem.from_uri(store)

    def read(key: str) -> bytes:
        with filesystem.open_input_stream(f"{root}/default/{escape(library)}/{key}") as file:
            return bytes(file.read())

    library_id = record(read("config"))[2]
    return lambda key: read(f"{library_id}/{key}")


if __name__ == "__main__":
    store, library, snapshot = sys.argv[1:]
    print(witness(reader(store, library), snapshot))
