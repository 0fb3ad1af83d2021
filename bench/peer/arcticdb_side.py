"""Runs ArcticDB for the benchmark. Each line of input is a request, and each line of output its answer."""
import json
import sys
import time

import arcticdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from arcticdb_ext import set_config_int

# Firn reads the ref afresh for every call, so ArcticDB's cache of versions is off.
set_config_int("VersionMap.ReloadInterval", 0)

scope = {name: getattr(arcticdb, name) for name in ("QueryBuilder", "ReadRequest", "WritePayload")} | {"pd": pd, "frames": {}}
stores = {}


def load(name, path):
    frame = pa.ipc.open_file(path).read_all().to_pandas().set_index("ts")
    frame.index = frame.index.astype("datetime64[ns]")
    text = [column for column in frame.columns if not pd.api.types.is_numeric_dtype(frame[column])]
    scope["frames"][name] = frame.astype({column: object for column in text})


def forget(name):
    del scope["frames"][name]


def flights(source, path):
    """Writes the flights as one record batch, with the types that their Parquet file has."""
    table = pq.read_table(source).combine_chunks()
    table = table.rename_columns(["ts", *table.column_names[1:]])
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


def connect(uri):
    stores[uri] = stores.get(uri) or arcticdb.Arctic(uri)
    scope["lib"] = stores[uri].get_library("bench", create_if_missing=True)


def summary(result, column):
    """The number of rows or items, and the sum of one column."""
    if column is not None and isinstance(result, list):
        return [sum(parts) for parts in zip(*(summary(each, column) for each in result))]
    data = getattr(result, "data", result)
    if column is None:
        return [len(data), 0]
    # ArcticDB keeps a missing float as NaN, which pandas leaves out of a sum.
    values = data[column] if isinstance(data, pd.DataFrame) else data[column].to_pandas()
    return [len(data), float(values.astype("float64").sum())]


def run(code, names, prepare=None, checked=False, column=None, **_):
    scope.update(names)
    if prepare:
        exec(prepare, scope)
    compiled = compile(code, "<workload>", "eval")
    start = time.perf_counter()
    result = eval(compiled, scope)
    ms = (time.perf_counter() - start) * 1000
    return {"ms": ms, "answer": summary(result, column) if checked else None}


for line in sys.stdin:
    request = json.loads(line)
    answer = {"load": load, "forget": forget, "flights": flights, "connect": connect, "run": run}[request.pop("do")](**request)
    print("answer " + json.dumps(answer), flush=True)
