import re
import shutil
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import fails

import firndb
from firndb import col


def ticks(rows):
    random = np.random.default_rng(1)
    times = pd.date_range("2024-03-09", periods=rows, freq="min", tz="America/New_York", name="ts")
    return pd.DataFrame({"a": random.random(rows), "b": random.random(rows), "n": np.arange(rows)}, index=times)


def test_bounds_are_in_the_indexs_zone_and_a_day_includes_all_of_it(lib):
    lib.write("s", ticks(5000))
    assert len(lib.read("s", start="2024-03-10", end=date(2024, 3, 10))) == 23 * 60
    assert lib.read("s", start=datetime(2024, 3, 9, 0, 1), end="2024-03-09T05:02Z")["n"].to_pylist() == [1, 2]
    assert len(lib.read("s", start=np.datetime64("2024-03-09T00:01"), end="9999-12-31")) == 4999
    assert lib.read("s", rows=range(4998, 6000))["n"].to_pylist() == [4998, 4999]
    assert lib.read_pandas("s", end="2023").dtypes.equals(ticks(1).dtypes)
    for options, words in [
        ({"start": "2024-03-10T02:30"}, "skip"),
        ({"start": "01/02/2024"}, "no time"),
        ({"start": 5}, "no time"),
        ({"start": "2025", "end": "2024"}, "backwards"),
        ({"asof": 0}, "no option"),
        ({"as_of": 0, "snapshot": "x"}, "only one"),
        ({"columns": "a"}, "list"),
    ]:
        with fails("E_INVALID_ARGUMENT", words):
            lib.read("s", **options)
    with fails("E_SCHEMA", 'no column "c"'):
        lib.read("s", columns=["c"])


def test_a_table_that_was_no_frame_gets_a_time_index_and_keeps_its_integers(lib):
    lib.write("s", pa.table({"id": [2**53 + 1, None], "day": [date(2024, 1, 2), date(2024, 1, 3)]}), index="day")
    frame = lib.read_pandas("s")
    assert frame.loc["2024-01", "id"].tolist() == [9007199254740993, pd.NA]


def test_a_frame_whose_columns_have_been_altered(lib):
    lib.write("s", ticks(2).astype({"n": "Int8"}))
    lib.alter("s", rename={"ts": "time", "a": "n", "n": "a"})
    frame = lib.read_pandas("s")
    assert [frame.index.name, frame.a.tolist(), frame.n.tolist()] == ["time", [0, 1], ticks(2).a.tolist()]


def test_bad_credentials_and_urls_are_named_but_not_shown(s3, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    with fails("E_PERMISSION"):
        firndb.open(s3).library()
    for url in [
        "s3://key:hunter2@bucket",
        "s3://bucket?secret=hunter2",
        "s3://b?endpoint=http://a:hunter2@h",
    ]:
        with pytest.raises(firndb.FirnError) as caught:
            firndb.open(url)
        assert caught.value.code == "E_INVALID_ARGUMENT" and "hunter2" not in str(caught.value)


def test_a_deleted_branch_or_library_is_not_taken_for_an_unchanged_or_empty_one(lib, tmp_path):
    lib.write("s", pa.table({"v": [1]}))
    branch = lib.create_branch("b")
    branch.append("s", pa.table({"v": [2]}))
    lib.delete_branch("b")
    with fails("E_NO_SUCH_LIBRARY"):
        branch.read("s")
    shutil.rmtree(tmp_path / "default")
    for call in [lib.list_symbols, lambda: lib.read("s"), lambda: lib.write("s", pa.table({"v": [1]}))]:
        with fails("E_NO_SUCH_LIBRARY"):
            call()


def trades(day, *prices):
    times = pd.date_range(day, periods=len(prices), freq="20min", name="ts")
    return pd.DataFrame({"price": prices, "venue": ["A", "B", "it's"] * (len(prices) // 3)}, times)


def test_filters_as_text_and_as_terms(lib):
    lib.write("s", trades("2024-01-02", 1.0, 2.0, 3.0, np.nan, 5.0, 6.0))

    def prices(where, **options):
        return lib.read_pandas("s", where=where, **options).price.tolist()

    assert prices("price > 1 and venue in (A, B)") == [2, 5]
    assert prices(col("venue").is_in(pd.Series(["it's"])) & (col("price") * 2 > np.float64(6))) == [6]
    assert prices(~(col("price") < 5) | "price = 1") == [1, 5, 6]
    assert prices(col("ts").between(datetime(2024, 1, 2, 0, 20), "2024-01-02T00:40")) == [2, 3]
    assert prices(col("venue").matches(re.compile("^b", re.I)), rows=slice(-1, None)) == [5]
    assert lib.read("s", where=col("price").is_null(), compute={"n": 1 + col("price")})["n"].to_pylist() == [None]
    with fails("E_INVALID_ARGUMENT", "Join filters with &"):
        prices(1 < col("price") < 3)
    with fails("E_INVALID_ARGUMENT", "parentheses"):
        prices(col("price") > 1 & col("price") < 3)
    with fails("E_SCHEMA", "prize"):
        prices("prize > 1")


def test_bars_panels_and_sql_equal_pandas(lib):
    frames = {"px/a": trades("2024-01-02", *np.arange(9.0)), "px/b": trades("2024-01-03", *np.arange(6.0))}
    lib.write_batch(frames, known_at="2024-01-04")
    lib.append("px/b", trades("2024-01-05", 7.0, 8.0, 9.0), known_at="2024-01-06")
    bars = lib.aggregate("px/a", every="1h", values={"close": ("price", "last"), "n": ("venue", "count_distinct")})
    assert bars["close"].to_pylist() == frames["px/a"].price.resample("1h").last().tolist()
    assert bars["n"].to_pylist() == [3, 3, 3]
    panel = lib.read_many_pandas(prefix="px/", known_at="2024-01-05")
    assert [panel.index.name, panel.groupby("symbol", observed=True).price.sum().tolist()] == ["ts", [36, 15]]
    totals = lib.aggregate_many(prefix="px/", by="symbol", values={"total": ("price", "sum")})
    assert totals.to_pydict() == {"symbol": ["px/a", "px/b"], "total": [36, 39]}
    query = "select sum(price) as total from px where venue = ? and ts >= ?"
    found = lib.sql(
        query, params=["it's", date(2024, 1, 3)], tables={"px": {"prefix": "px/", "known_at": "2024-01-05"}}
    )
    assert found.to_pylist() == [{"total": 7}]


def test_a_scan_stays_on_its_version_and_holds_little(lib):
    lib.write("s", pa.concat_tables([pa.table({"n": np.arange(1_000_000)})] * 40))
    before, reader = pa.total_allocated_bytes(), lib.scan("s")
    lib.write("s", pa.table({"n": [1]}))
    total = most = 0
    for batch in reader:
        total, most = total + int(batch["n"].to_numpy().sum()), max(most, pa.total_allocated_bytes() - before)
    assert total == 40 * sum(range(1_000_000)) and 0 < most < 40_000_000 * 8 / 2
    assert lib.scan("s", where="n > 1").read_all().equals(pa.table({"n": pa.array([], pa.int64())}))


def test_a_batch_has_each_failure_in_its_place(lib):
    lib.write("s", ticks(3))
    whole, missing, part = lib.read_batch_pandas(["s", "t", {"symbol": "s", "rows": range(1)}], columns=["n"])
    assert [whole.n.tolist(), missing.code, part.n.tolist()] == [[0, 1, 2], "E_NO_SUCH_SYMBOL", [0]]


def test_a_frame_can_be_changed_and_outlives_later_reads(lib):
    lib.write("s", ticks(200_000))
    frame, table = lib.read_pandas("s"), lib.read("s")
    frame.iloc[0, 0] = -1.0
    lib.write("s", ticks(200_000) * 2)
    lib.read("s")
    assert frame.a.iloc[0] == -1 and np.array_equal(table["a"], ticks(200_000).a)
