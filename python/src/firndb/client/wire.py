"""Values as a message's JSON and attachments. The engine's `decode.ts` lists the forms."""

import base64
import math
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import TypeAlias, cast

import numpy as np

# It registers periods and intervals with pyarrow, which would otherwise read them as bare numbers.
import pandas.core.arrays.arrow.extension_types  # noqa: F401
import pyarrow as pa

from ..errors import Failure, error_of, invalid

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"
#: The pieces of one Arrow IPC stream.
Attachment: TypeAlias = "list[pa.Buffer | bytes]"

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_EXACT_INTEGER = 2**53 - 1
#: A larger table goes as a stream of batches, since the engine holds an attachment in one buffer.
MAX_ATTACHED_BYTES = 2**30
BATCH_BYTES = 2**25


class Tagged:
    """What JSON lacks."""

    def __init__(self, kind: str, **parts: object) -> None:
        self.parts = {"$": kind, **parts}


class Types:
    """The columns of a schema, as an object of their types."""

    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema


class _Pieces:
    """A file for Arrow's writer, which keeps the table's own buffers in place of a copy."""

    closed = False

    def __init__(self) -> None:
        self.pieces: Attachment = []
        self.write = self.pieces.append


class Outgoing:
    """Gathers what one message carries beside its JSON."""

    def __init__(self) -> None:
        self.attachments: list[Attachment] = []
        self.functions: list[Callable[[list[object]], object]] = []

    def encode(self, value: object) -> Json:
        if value is None or isinstance(value, str | bool):
            return value
        if isinstance(value, Tagged):
            return {key: self.encode(part) for key, part in value.parts.items()}
        if isinstance(value, int):
            return value if abs(value) <= MAX_EXACT_INTEGER else {"$": "integer", "text": str(value)}
        if isinstance(value, float):
            return value if math.isfinite(value) else {"$": "float", "text": str(value).replace("inf", "Infinity")}
        if isinstance(value, list | tuple):
            return [self.encode(item) for item in value]
        if isinstance(value, Mapping):
            return self._object(value)
        if isinstance(value, bytes):
            return {"$": "bytes", "base64": base64.b64encode(value).decode()}
        if isinstance(value, np.number | np.bool_):
            return self.encode(value.item())
        return self._arrow(value)

    def function(self, function: Callable[[list[object]], object], kind: str = "function") -> Json:
        self.functions.append(function)
        return {"$": kind, "number": len(self.functions) - 1}

    def _object(self, value: Mapping[object, object]) -> Json:
        for key in value:
            if not isinstance(key, str):
                raise invalid(f"A name must be text, but one is {key!r}.")
        items = {str(key): self.encode(item) for key, item in value.items()}
        return {"$": "entries", "of": [[key, item] for key, item in items.items()]} if "$" in items else items

    def _arrow(self, value: object) -> Json:
        if isinstance(value, pa.Table) and value.get_total_buffer_size() > MAX_ATTACHED_BYTES:
            value = value.to_reader(max(len(value) * BATCH_BYTES // max(value.nbytes, 1), 1))
        if isinstance(value, pa.RecordBatchReader):
            batches = _batches_of(value)
            return self.function(lambda _: next(batches, None), "stream")
        if isinstance(value, pa.Table | pa.RecordBatch):
            return self._attached("table", value.schema, value)
        if isinstance(value, pa.Schema):
            return self._attached("schema", value)
        if isinstance(value, Types):
            return self._attached("types", value.schema)
        if isinstance(value, Callback):
            return self.function(value.function)
        raise invalid(f"Firn cannot take a {type(value).__name__} here.")

    def _attached(self, kind: str, schema: pa.Schema, rows: "pa.Table | pa.RecordBatch | None" = None) -> Json:
        sink = _Pieces()
        with pa.ipc.new_stream(pa.PythonFile(sink, mode="w"), schema) as writer:
            if rows is not None:
                writer.write(rows)
        self.attachments.append(sink.pieces)
        return {"$": kind, "at": len(self.attachments) - 1}


class Callback:
    """A function that the engine may call. It runs on the thread that waits for the request."""

    def __init__(self, function: Callable[[list[object]], object]) -> None:
        self.function = function


def _batches_of(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """At least one, so that the schema arrives."""
    first = next(reader, None)
    yield pa.RecordBatch.from_pylist([], reader.schema) if first is None else first
    yield from reader


def decode(json: Json, attachments: list[pa.Buffer], hold: Callable[[int], object]) -> object:
    """`hold` makes the client's side of a transaction, a writer or a stream.

    An inner function that called itself would make a cycle, and keep the attachments until Python's next collection.
    """
    if isinstance(json, list):
        return [decode(each, attachments, hold) for each in json]
    if not isinstance(json, dict):
        return json
    match json:
        case {"$": "time", "ms": int(ms)}:
            return _time_at(ms)
        case {"$": "integer", "text": str(text)}:
            return int(text)
        case {"$": "table", "at": int(at)}:
            return pa.ipc.open_stream(attachments[at]).read_all()
        case {"$": "schema", "at": int(at)}:
            return pa.ipc.open_stream(attachments[at]).schema
        case {"$": "object", "number": int(number)}:
            return hold(number)
        case {"$": "failure"}:
            return error_of(cast(Failure, json))
        case {"$": "entries"}:
            json = dict(cast(list[tuple[str, Json]], json["of"]))
    return {key: decode(each, attachments, hold) for key, each in json.items()}


def _time_at(ms: int) -> object:
    """An index may reach past the years of `datetime`."""
    try:
        return EPOCH + timedelta(milliseconds=ms)
    except OverflowError:
        return np.datetime64(ms, "ms")
