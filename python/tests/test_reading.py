import os
import pickle
import shutil
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import fails, firn, long
from firndb.storage import Storage

import firndb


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
    with fails("E_SCHEMA", "no column 'c'"):
        lib.read("s", columns=["c"])


def test_a_table_from_a_file_gets_a_time_index_and_keeps_its_integers(tmp_path):
    firn(tmp_path, "write", "s", "-", "--index", "day", text="id,day\n9007199254740993,2024-01-02\n,2024-01-03\n")
    frame = firndb.open(tmp_path).library().read_pandas("s")
    assert frame.loc["2024-01", "id"].tolist() == [9007199254740993, pd.NA]


@long
def test_a_frame_whose_columns_have_been_altered(lib, tmp_path):
    lib.write("s", ticks(2).astype({"n": "Int8"}))
    firn(tmp_path, "alter", "s", "--rename", "ts=time", "--rename", "a=n", "--rename", "n=a")
    frame = lib.read_pandas("s")
    assert [frame.index.name, frame.a.tolist(), frame.n.tolist()] == ["time", [0, 1], ticks(2).a.tolist()]


def test_it_fetches_only_the_segments_and_columns_that_it_needs(s3, monkeypatch):
    lib = pickle.loads(pickle.dumps(firndb.open(s3).create_library("lib", rows_per_segment=20_000)))
    frame = ticks(200_000)
    lib.write("s", frame)
    fetched, read_ranges = [], Storage.read_ranges

    def counting(storage, key, ranges):
        fetched.append(sum(end - start for start, end in ranges))
        return read_ranges(storage, key, ranges)

    monkeypatch.setattr(Storage, "read_ranges", counting)
    assert lib.read_pandas("s").equals(frame)
    whole = fetched[0]
    fetched.clear()
    assert lib.read_pandas("s", columns=["b"], start=frame.index[50_000], end=frame.index[50_001]).equals(
        frame[["b"]][50_000:50_002]
    )
    assert len(fetched) == 1 and fetched[0] < 0.7 * whole
    assert lib.list_symbols() == ["s"]
    with fails("E_NO_SUCH_SYMBOL"):
        lib.read("t")


def test_it_fetches_no_large_dictionary_of_another_column(lib, monkeypatch):
    texts = pa.array([os.urandom(50).hex() for _ in range(2000)]).dictionary_encode()
    kinds = pa.array(["x", "y"] * 1000).dictionary_encode()
    lists = pa.ListArray.from_arrays(range(2001), kinds)
    nested = pa.DictionaryArray.from_arrays(pa.array(range(2000), pa.int32()), lists)
    table = pa.table({"n": range(2000), "text": texts, "lists": lists, "kind": kinds})
    lib.write("s", table)
    fetched, read_ranges = [], Storage.read_ranges

    def counting(storage, key, ranges):
        fetched.extend(end - start for start, end in ranges)
        return read_ranges(storage, key, ranges)

    monkeypatch.setattr(Storage, "read_ranges", counting)
    for name in table.column_names:
        fetched.clear()
        assert lib.read("s", columns=[name])[name].to_pylist() == table[name].to_pylist()
        assert (sum(fetched) > 100_000) == (name == "text")
    lib.write("s", table.append_column("nested", nested))
    assert lib.read("s", columns=["nested"])["nested"].to_pylist() == nested.to_pylist()


def test_bad_credentials_and_urls_are_named_but_not_shown(s3, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    with fails("E_PERMISSION"):
        firndb.open(s3).library()
    for url in [
        "s3://key:hunter2@bucket",
        "s3://bucket?secret=hunter2",
        "s3://b?endpoint=http://a:hunter2@h",
        "memory:",
    ]:
        with pytest.raises(firndb.FirnError) as caught:
            firndb.open(url)
        assert caught.value.code == "E_INVALID_ARGUMENT" and "hunter2" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["plain", "packed"])
def test_a_flipped_bit_a_cut_or_a_removal_never_gives_another_table(tmp_path, encoding):
    lib = firndb.open(tmp_path).create_library("lib", encoding=encoding)
    lib.write("s", ticks(3000))
    lib.write("s", pa.table({"v": [1]}))
    expected, random = lib.read("s", as_of=0), np.random.default_rng(1)

    def outcome():
        try:
            assert firndb.open(tmp_path).library("lib").read("s", as_of=0).equals(expected)
        except firndb.FirnError as error:
            return error.code

    noticed = set()
    for path in [each for each in tmp_path.rglob("*") if each.is_file()]:
        good = path.read_bytes()
        flips = [good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :] for at in random.integers(len(good), size=20)]
        for bad in [*flips, good[: len(good) // 2], b""]:
            path.write_bytes(bad)
            noticed.add((path.parent.parent.name, outcome()))
        path.unlink()
        assert outcome() in (None, "E_NO_SUCH_LIBRARY" if path.name == "config" else "E_CORRUPT")
        path.write_bytes(good)
    assert {code for _, code in noticed} <= {None, "E_CORRUPT"}
    assert {kind for kind, code in noticed if code} >= {"data", "index", "version", "default"}


@long
def test_a_read_starts_again_if_its_files_are_replaced_under_it(lib, tmp_path, monkeypatch):
    for value in range(3):
        lib.append("s", pa.table({"v": [value]}))
    segments = firndb.table.StoredTable.segments

    def sweeping_first(*arguments):
        monkeypatch.undo()
        lib.write("s", pa.table({"v": [7]}), prune_previous=True)
        firn(tmp_path, "sweep", "--grace", "0", "--full")
        return segments(*arguments)

    monkeypatch.setattr(firndb.table.StoredTable, "segments", sweeping_first)
    assert lib.read("s")["v"].to_pylist() == [7]


@long
def test_a_deleted_branch_or_library_is_not_taken_for_an_unchanged_or_empty_one(lib, tmp_path):
    lib.write("s", pa.table({"v": [1]}))
    firn(tmp_path, "branch", "create", "b")
    branch = lib.branch("b")
    branch.append("s", pa.table({"v": [2]}))
    firn(tmp_path, "branch", "rm", "b")
    with fails("E_NO_SUCH_LIBRARY"):
        branch.read("s")
    shutil.rmtree(tmp_path / "default")
    for call in [lib.list_symbols, lambda: lib.read("s"), lambda: lib.write("s", pa.table({"v": [1]}))]:
        with fails("E_NO_SUCH_LIBRARY"):
            call()
