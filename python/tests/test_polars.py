import random
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from conftest import IS_LONG

import firndb
from firndb.parts import Version

pl = pytest.importorskip("polars")

VALUES = {
    "small": (pa.uint8(), [0, 1, 200, None]),
    "large": (pa.int64(), [-(2**60), 2**53, 2**53 + 1, None]),
    "float": (pa.float64(), [-0.0, 0.1, 2.0, float("nan"), float("inf"), None]),
    "narrow": (pa.float32(), [0.1, 0.5, 2.0, float("nan"), None]),
    "text": (pa.string(), ["", "a", "B", "\uffff", "\U0001f600", "it's", None]),
    "flag": (pa.bool_(), [True, False, None]),
    "day": (pa.date32(), [date(1969, 12, 31), date(2024, 1, 2), None]),
    "time": (pa.timestamp("us"), [datetime(2024, 1, 2), datetime(2024, 1, 2, 0, 0, 0, 1), datetime(2025, 1, 1), None]),
    "money": (pa.decimal128(9, 2), [Decimal("-1.50"), Decimal("0.10"), None]),
}


@pytest.fixture
def lib(tmp_path):
    lib, dice = firndb.open(tmp_path).create_library("lib", rows_per_segment=50), random.Random(1)
    columns = {name: pa.array(dice.choices(values, k=200), kind) for name, (kind, values) in VALUES.items()}
    lib.write("s", pa.table({"n": np.arange(200), **columns}), index="n")
    return lib


@pytest.fixture
def fetched(monkeypatch):
    tables, scan = [], Version.scan

    def noting(*args):
        for table in scan(*args):
            tables.append(table)
            yield table

    monkeypatch.setattr(Version, "scan", noting)
    return tables


def test_columns_filters_and_limits_are_passed_down(lib, fetched):
    frame = lib.scan_polars("s")
    lib.write("s", {"other": [1]})
    for query, columns, rows in [
        (frame.filter(pl.col("n") >= 190).select("text"), {"n", "text"}, 10),
        (frame.filter(pl.col("n").is_in([1, 7]) | pl.col("n").is_between(100, 102)).select("n"), {"n"}, 5),
        (frame.select("flag").head(3), {"flag"}, 3),
    ]:
        fetched.clear()
        assert len(query.collect()) == rows
        assert (set(fetched[0].column_names), sum(map(len, fetched))) == (columns, rows)
    assert frame.select(pl.len()).collect().item() == 200


def condition(dice, depth):
    if depth and dice.random() < 0.6:
        left, right = condition(dice, depth - 1), condition(dice, depth - 1)
        return dice.choice([left & right, left | right, ~left])
    name = dice.choice(list(VALUES))
    low, high = (dice.choice(VALUES[name][1][:-1]) for _ in range(2))
    if name in ("small", "float", "narrow") and dice.random() < 0.3:
        low = dice.choice([-1, 1, 0.5, 300])
    column = pl.col(name)
    tests = [column == low, column != low, column < low, column <= low, column > low, pl.lit(low) >= column]
    # Polars refuses a list of decimals of another width.
    among = column.is_in([high]) if name != "money" else column == high
    others = [column.is_null(), column.is_not_null(), among, column.is_between(pl.lit(low), pl.lit(high))]
    return dice.choice([*tests, *others, column if name == "flag" else pl.col("n") % 3 == 0])


def test_a_lazy_query_gives_what_polars_gives_on_the_whole_table(lib, fetched):
    whole, lazy, narrowed = lib.read_polars("s").lazy(), lib.scan_polars("s"), 0
    for seed in range(seeds := 3000 if IS_LONG else 150):
        dice = random.Random(seed)
        test, limit = condition(dice, 2), dice.choice([None, None, 70])

        def answer(frame, test=test, limit=limit, is_first=seed % 2):
            frame = frame.head(limit).filter(test) if limit and is_first else frame.filter(test).head(limit or 999)
            return frame.select("n").collect()["n"].to_list()

        fetched.clear()
        assert answer(lazy) == answer(whole), f"seed {seed}: {test}"
        narrowed += limit is None and sum(map(len, fetched)) < 200
    assert narrowed > seeds / 4
