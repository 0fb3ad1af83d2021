"""Derives a snapshot's witness from a folder without Firn: python check_witness.py LIBRARY_FOLDER SNAPSHOT"""
import hashlib
import sys

from read_symbol import Library, escape


def sha256(data):
    return hashlib.sha256(data).digest()


def merkle_root(leaves):
    """As in RFC 6962, over lines of text."""
    if len(leaves) == 1:
        return sha256(b"\x00" + leaves[0].encode())
    split = 1 << ((len(leaves) - 1).bit_length() - 1)
    return sha256(b"\x01" + merkle_root(leaves[:split]) + merkle_root(leaves[split:]))


def reached(library, symbol, page):
    keys = {f"index/{symbol}/{page}"}
    for child in library.record(f"index/{symbol}/{page}")["children"]:
        keys |= {f"data/{symbol}/{child['name']}"} if child["segment"] else reached(library, symbol, child["name"])
    return keys


def witness(library, name):
    snapshot = library.record(f"snapshot/{escape(name)}")
    pins = sorted(snapshot["pins"], key=lambda pin: escape(pin["symbol"]))
    fields = [snapshot["metadata"]]
    for pin in pins:
        version = pin["version"]
        fields += [pin["symbol"]]
        fields += [str(version[each]) for each in ("version", "index", "rows", "committedAtMs", "knownAtMs", "operation")]
        fields += ["" if version["message"] is None else "=" + version["message"]]
        fields += [] if version.get("author") is None else ["", version["author"]]
    description = b"".join(b"%d:%s," % (len(field.encode()), field.encode()) for field in fields)

    rounds = [[f"{sha256(description).hex()} snapshot/{escape(name)}"]]
    for pin in pins:
        keys = sorted(reached(library, escape(pin["symbol"]), pin["version"]["index"]))
        entries = [f"{sha256(library.read(key)).hex()} {key}" for key in keys]
        rounds += [entries[start : start + 64] for start in range(0, len(entries), 64)]
    return "firn1-" + merkle_root([merkle_root(entries).hex() for entries in rounds]).hex()


if __name__ == "__main__":
    print(witness(Library(sys.argv[1]), sys.argv[2]))
