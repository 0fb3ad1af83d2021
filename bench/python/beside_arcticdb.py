"""Both sides take turns in this process, and must give the same answers. It prints each workload's two medians."""

import itertools
import json
import statistics
import sys
import time

import numpy as np
import pandas as pd
from arcticdb import Arctic, QueryBuilder, WritePayload
from arcticdb_ext import set_config_int

import firndb

# Firn reads the ref afresh for every call, so ArcticDB's cache of versions is off.
set_config_int("VersionMap.ReloadInterval", 0)

ROWS = 2_000_000
theirs = Arctic(sys.argv[1]).create_library("bench")
ours = firndb.open(sys.argv[2]).create_library("bench")
random = np.random.default_rng(1)


def trades(rows, first=0):
    """Its text is 500 tickers, 8 venues, and 100,000 accounts with some missing."""
    nanoseconds = 1_704_067_200 * 10**9 + (first + np.arange(rows)) * 50_000_000 + random.integers(10**6, size=rows)

    def texts(pattern, count):
        return np.array([pattern % n for n in random.integers(count, size=rows)], object)

    columns = {
        "price": (100 + random.normal(0, 0.01, rows).cumsum()).round(2),
        "size": random.integers(1, 1000, rows),
        "score": random.random(rows),
        "ticker": texts("T%03d", 500),
        "venue": texts("venue %d", 8),
        "account": np.where(random.random(rows) < 0.05, None, texts("account-%08d", 100_000)),
    }
    return pd.DataFrame(columns, pd.to_datetime(nanoseconds).rename("ts"))


def appending():
    pieces = [trades(100, 100 * n) for n in range(101)]
    sides = [lambda lib=lib, each=iter(pieces): lib.append("feed", next(each)) for lib in (theirs, ours)]  # noqa: B008
    return 100, *sides, lambda *_: ours.read_pandas("feed").equals(theirs.read("feed").data)


def batch():
    frames, rounds = [trades(100) for _ in range(200)], [itertools.count(), itertools.count()]

    def named(side):
        prefix = next(rounds[side])
        return {f"{prefix}/{n}": frame for n, frame in enumerate(frames)}

    return (
        5,
        lambda: theirs.write_batch([WritePayload(*each) for each in named(0).items()]),
        lambda: ours.write_batch(named(1)),
        lambda *_: ours.read_pandas("0/199").equals(theirs.read("0/199").data),
    )


def writing():
    return (
        5,
        lambda: theirs.write("written", FRAME),
        lambda: ours.write("written", FRAME),
        lambda *_: ours.read_pandas("written").equals(FRAME),
    )


def asking(query, ask, column):
    def agree(one, other):
        return len(one) == len(other) and np.isclose(one[column].sum(), other[column].sum(), rtol=1e-12)

    return 7, lambda: theirs.read("trades", query_builder=query).data, ask, agree


def filtering():
    query = QueryBuilder()
    query = query[(query["size"] > 900) & (query["venue"] == "venue 3")]
    return asking(query, lambda: ours.read_pandas("trades", where="size > 900 and venue = 'venue 3'"), "price")


def grouping():
    query = QueryBuilder().groupby("ticker").agg({"size": "sum", "price": "mean"})
    values = {"size": ("size", "sum"), "price": ("price", "mean")}
    return asking(query, lambda: ours.aggregate("trades", by=["ticker"], values=values).to_pandas(), "price")


def bars():
    functions = {"open": "first", "high": "max", "low": "min", "close": "last"}
    values = {name: ("price", function) for name, function in functions.items()} | {"volume": ("size", "sum")}
    query = QueryBuilder().resample("1min").agg(values)
    return asking(query, lambda: ours.aggregate("trades", every="1m", values=values).to_pandas(), "close")


WORKLOADS = {
    "append 100 rows": appending,
    "write 200 small symbols in a batch": batch,
    "write 2 million rows": writing,
    "`read_pandas` of them": lambda: asking(None, lambda: ours.read_pandas("trades"), "score"),
    "filter": filtering,
    "group by": grouping,
    "bars": bars,
}


def compare(name):
    """The first round warms both sides, and does not count."""
    rounds, *sides, agree = WORKLOADS[name]()
    times, results = ([], []), [None, None]
    for _ in range(rounds + 1):
        for at, side in enumerate(sides):
            results[at] = None
            start = time.perf_counter()
            results[at] = side()
            times[at].append((time.perf_counter() - start) * 1000)
    if not agree(*results):
        sys.exit(f"{name}: the answers differ.")
    return [name, *(statistics.median(each[1:]) for each in times)]


FRAME = trades(ROWS)
for lib in (theirs, ours):
    lib.write("trades", FRAME)
names = [name for name in WORKLOADS if any(word in name for word in sys.argv[3:])] or WORKLOADS
print(json.dumps([compare(name) for name in names]))
