"""Names as they stand in keys."""

import re

from .errors import invalid

LONGEST = 210
DIGITS = "0123456789abcdefghijklmnopqrstuv"


def escape(name: str) -> str:
    if not isinstance(name, str) or not name or re.search("[\ud800-\udfff]", name):
        raise invalid(f"A name must be a string of whole characters that is not empty, but it is {name!r}.")
    text = "".join(_escape_byte(byte) for byte in name.encode())
    if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", text):
        text = f"~{ord(text[0]):02x}{text[1:]}"
    if len(text) <= LONGEST:
        return text
    number = int(f"1{name.encode().hex()}", 16)
    text = "~~" + "".join(DIGITS[number >> shift & 31] for shift in reversed(range(0, number.bit_length(), 5)))
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}.more/{text[LONGEST:]}"


def _escape_byte(byte: int) -> str:
    letter = chr(byte)
    if "A" <= letter <= "Z":
        return f"!{letter.lower()}"
    return letter if re.match("[a-z0-9_-]", letter) else f"~{byte:02x}"


def unescape(text: str) -> str | None:
    """None for a file that some other program has left among the keys."""
    try:
        if text.startswith("~~"):
            raw = bytes.fromhex(f"{int(text[2:].replace('.more/', ''), 32):x}"[1:])
        else:
            capitals = re.sub("!(.)", lambda found: found[1].upper(), text)
            raw = re.sub("~(..)", lambda found: chr(int(found[1], 16)), capitals).encode("latin1")
        return raw.decode() if raw and escape(raw.decode()) == text else None
    except ValueError:
        return None
