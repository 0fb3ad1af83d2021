"""Makes the calls that `driver.ts` sends, a line for each, in the way that a Python program would."""

import base64
import dataclasses
import json
import operator
import sys
import threading
import warnings
from datetime import datetime
from functools import reduce

import pyarrow as pa

import firndb
from firndb.errors import snake_case
from firndb.reader import Reader
from firndb.results import camel_case

TYPES = {
    "Int64": pa.int64(),
    "Timestamp<MILLISECOND, UTC>": pa.timestamp("ms", "UTC"),
    "Float64": pa.float64(),
    "Float32": pa.float32(),
    "Utf8": pa.string(),
}
RENAMED = {"listSnapshots": "describe_snapshots", "listBranches": "describe_branches"}
#: The calls whose last argument is a value, and not options, if they have just so many.
POSITIONAL = {"compare": 2, "diff": 3, "restore": 2, "restoreAll": 1, "writeMetadata": 2}
warnings.filterwarnings("ignore", ".* in the batch failed")
objects, printing, replies = [], threading.Lock(), []


class GaveUp(Exception):
    pass


def spying(method):
    """Python's reads give only the table. The model also wants to know which version that was."""

    def spy(*args, **options):
        replies[:] = [method(*args, **options)]
        return replies[0]

    return spy


Reader._ask, Reader._batch = spying(Reader._ask), spying(Reader._batch)


def term(node):
    match node:
        case {"kind": "column", "name": name}:
            return firndb.col(name)
        case {"kind": "constant", "value": value}:
            return value
        case {"kind": "not", "parts": [part]}:
            return ~term(part)
        case {"kind": "null", "subject": subject}:
            return term(subject).is_null()
        case {"kind": kind, "parts": parts}:
            return reduce(getattr(operator, f"__{kind}__"), map(term, parts))
    return getattr(operator, node["kind"])(term(node["subject"]), node["value"])


def from_json(value):
    match value:
        case {"$": "time", "text": text}:
            return datetime.fromisoformat(text)
        case {"$": "term", "node": node}:
            return term(node)
        case {"$": "schema", "bytes": text}:
            return pa.ipc.open_stream(base64.b64decode(text)).schema
        case {"$": "type", "name": name}:
            return TYPES.get(name, pa.dictionary(pa.int8(), pa.string()))
        case {"$": "object", "number": number}:
            return objects[number]
        case {"$": "stream", "rows": rows}:
            return pa.Table.from_pylist(rows).to_reader(2) if rows else []
    return value


def to_json(value):
    if isinstance(value, datetime):
        return {"$": "time", "text": value.isoformat()}
    if isinstance(value, firndb.FirnError):
        return {"$": "error", "code": value.code, "message": value.message}
    if isinstance(value, pa.Table | pa.RecordBatch | pa.Schema):
        sink, is_schema = pa.BufferOutputStream(), isinstance(value, pa.Schema)
        with pa.ipc.new_stream(sink, value if is_schema else value.schema) as writer:
            is_schema or writer.write(value)
        return {"$": "schema" if is_schema else "table", "bytes": base64.b64encode(sink.getvalue()).decode()}
    if dataclasses.is_dataclass(value):
        fields = {camel_case(name): each for name, each in vars(value).items()}
        if fields.get("rules"):
            fields["rules"] = {camel_case(name): each for name, each in value.rules.items()}
        return (
            fields | {"range": dict(zip(["from", "to"], value.range, strict=True))} if fields.get("range") else fields
        )
    objects.append(value)
    return {"$": "object", "number": len(objects) - 1}


def moment(value):
    return {snake_case(name): each for name, each in value.items()} if isinstance(value, dict) else value


def keywords(options):
    result = {snake_case(name): value for name, value in (options or {}).items() if name != "reuse"}
    ends = result.pop("range", {})
    result |= {
        ours: ends[theirs]
        for theirs, ours in [("from", "start"), ("to", "end"), ("before", "before")]
        if theirs in ends
    }
    result |= {name: False for name in ("index", "if_version") if name in result and result[name] is None}
    conversions = {
        "as_of": moment,
        "rules": lambda rules: moment(rules) or {},
        "rows": lambda rows: slice(rows.get("start"), rows.get("end")),
        "once": lambda once: (once["writer"], once["sequence"]),
        "tables": lambda tables: {name: keywords(table) for name, table in tables.items()},
    }
    return {name: conversions.get(name, lambda same: same)(value) for name, value in result.items()}


def settled(value):
    return (
        {"status": "rejected", "reason": value}
        if isinstance(value, Exception)
        else {"status": "fulfilled", "value": value}
    )


def read_result(reply, table):
    return reply if isinstance(reply, Exception) else {"$": "result", "fields": {**reply, "table": table}}


def perform(number, on, call, args):
    match call, args:
        case "open", [options]:
            return firndb.open("memory:", **options)
        case "transaction", [options]:
            return on.transaction(lambda tx: send(number, transaction=tx) or serve(), **keywords(options))
        case "copyLibrary", [target, options]:
            return firndb.copy_library(on, target, **keywords(options))
        case "next", _:
            item = next(on, None)
            return {"done": item is None, "value": item}
        case "return", _:
            on.close()
            return {"done": True}
        case "alter", [symbol, changes, options]:
            return on.alter(symbol, **changes, **keywords(options))
        case "setRules", [symbol, rules, options]:
            return on.set_rules(symbol, moment(rules), **keywords(options))
        case "revert", [target, options]:
            return on.revert(**target, **keywords(options))
        case "deleteRange" | "revisions", [symbol, ends, *options]:
            return getattr(on, snake_case(call))(symbol, **keywords({"range": ends, **dict(*options)}))
        case "symbol", [name, columns, options]:
            return on.symbol(name, columns, **options)
        case "readBatch", [requests, *_]:
            tables = on.read_batch([each if isinstance(each, str) else keywords(each) for each in requests])
            return list(map(settled, map(read_result, replies[0], tables)))
        case _, [requests, *options] if call.endswith("Batch"):
            results = getattr(on, snake_case(call))(list(map(keywords, requests)), **keywords(dict(*options)))
            return results and list(map(settled, results))
    has_options = args and isinstance(args[-1], dict | None) and len(args) != POSITIONAL.get(call)
    options = keywords(args.pop()) if has_options else {}
    if call in POSITIONAL and call != "writeMetadata":
        args = list(map(moment, args))
    result = getattr(on, RENAMED.get(call) or snake_case(call))(*args, **options)
    if call in ("read", "head", "tail", "aggregate", "readMany", "aggregateMany"):
        return read_result(replies[0], result)
    if call == "readMetadata":
        return {**replies[0], "metadata": result}
    return {"id": result} if call == "stage" else result


def send(number, **reply):
    with printing:
        print(json.dumps({"id": number, **reply}, default=to_json), flush=True)


def answer(number, work):
    try:
        send(number, value=work())
    except GaveUp:
        send(number, gaveUp=True)
    except Exception as error:
        send(
            number, error=error if isinstance(error, firndb.FirnError) else firndb.FirnError("E_INTERNAL", repr(error))
        )


def start(id, on, call, args):
    on = None if on is None else objects[on]
    if isinstance(on, firndb.Writer) and call == "append":
        symbol, rows, options = args
        # JavaScript's numbers are floats. Only the first cell was a bigint.
        floats = [
            {name: float(cell) if at and isinstance(cell, int) else cell for at, (name, cell) in enumerate(row.items())}
            for row in rows
        ]
        on.append(symbol, floats, **keywords(options)).add_done_callback(lambda done: answer(id, done.result))
    elif isinstance(on, firndb.Watch) and call == "next":
        threading.Thread(target=answer, args=(id, lambda: perform(id, on, call, args))).start()
    else:
        answer(id, lambda: perform(id, on, call, args))


def serve():
    """Until the input ends, or the function of a transaction does."""
    for line in sys.stdin:
        request = json.loads(line, object_hook=from_json)
        if request.get("ends") == "badly":
            raise GaveUp
        if "ends" in request:
            return request.get("value")
        start(**request)


if __name__ == "__main__":
    serve()
