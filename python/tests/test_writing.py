import decimal
import signal
import subprocess
import sys
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import fails, firn, long
from pandas.testing import assert_frame_equal

import firndb

TIMES = pd.to_datetime([0, 1, 10**18 + 1, 10**18 + 1], utc=True).tz_convert("America/New_York")
EVERY_KIND = pd.DataFrame(
    {
        "float": [1.5, np.nan, -0.0, np.inf],
        "small": np.array([1, 2, 3, 4], "uint8"),
        "nullable": pd.array([2**62 + 1, None, 3, 4], "Int64"),
        "flag": pd.array([True, None, False, True], "boolean"),
        "text": ["é", None, "", "=1+1"],
        "string": pd.array(["a", None, "b", "c"], "string"),
        "category": pd.Categorical(["b", None, "a", "b"], ["unused", "b", "a"]),
        "grade": pd.Categorical([2, 1, None, 2], [2, 1], ordered=True),
        "zoned": pd.to_datetime([1, None, 3, 4], utc=True).tz_convert("Asia/Kolkata"),
        "naive": np.array(["9999-12-31", "NaT", "1500-01-01", "2024-01-02"], "datetime64[ms]"),
        "span": pd.to_timedelta([1, None, 3, 4]),
        "day": [date(2024, 1, 2), None, date(1900, 1, 1), date(2024, 1, 2)],
        "money": [decimal.Decimal("1.10"), None, decimal.Decimal("-2.00"), decimal.Decimal("0.01")],
        "raw": [b"\0", None, b"", b"\xff"],
    },
    index=TIMES.rename("ts"),
)


def days(start, *values):
    return pd.DataFrame({"v": values}, index=pd.date_range(start, periods=len(values), name="day"))


@pytest.mark.parametrize("encoding", ["plain", "packed"])
def test_zones_nanoseconds_categoricals_and_nulls_come_back_equal(tmp_path, encoding):
    lib = firndb.open(tmp_path).create_library("lib", encoding=encoding, rows_per_segment=3000)
    frame = EVERY_KIND.iloc[np.arange(4).repeat(2000)]
    assert lib.write("-s/é", frame) == firndb.Commit("-s/é", 0, 8000, True)
    assert_frame_equal(lib.read_pandas("-s/é"), frame)
    assert_frame_equal(
        lib.read_pandas("-s/é", columns=["grade"], start=TIMES[1], end=TIMES[1]), frame[2000:4000][["grade"]]
    )


@long
@pytest.mark.parametrize(
    ("index", "stored"),
    [
        (pd.RangeIndex(4), None),
        (TIMES, "index"),
        (pd.Index([1, 5, 7, 9]), "index"),
        (pd.Index([5, 1, 7, 9]), None),
        (pd.Index(list("dcba"), name="ticker"), None),
        (pd.MultiIndex.from_arrays([TIMES, list("abab")], names=["ts", None]), "ts"),
    ],
)
def test_a_frames_index_becomes_the_symbols_if_it_can(lib, index, stored):
    frame = pd.DataFrame({1: [1, 2, 3, 4], 2: list("wxyz")}, index=index)
    lib.write("s", frame)
    assert_frame_equal(lib.read_pandas("s"), frame)
    assert lib.read("s", columns=[]).column_names == ([stored] if stored else [])


@long
def test_each_change_and_its_options(lib, tmp_path):
    large = {"text": "é" * 200_000}
    lib.write("s", days("2024-01-01", 1, 2, 3), message="-m", metadata=large, known_at="2024-01-04")
    assert lib.append("s", days("2024-01-04", 4).rename_axis(None), once=("job", 1)).applied
    with pytest.warns(match="Nothing was stored"):
        assert not lib.append("s", days("2024-01-05", 0), once=("job", 1)).applied
    lib.update("s", days("2024-01-02", 20), start=date(2024, 1, 2), end=pd.Timestamp("2024-01-03"))
    lib.upsert("s", days("2024-01-04", 40, 50), if_version=2)
    assert lib.read_pandas("s").v.tolist() == [1, 20, 40, 50]
    assert [lib.read_metadata("s", known_at="2024-01-04"), lib.list_versions("s")[-1].message] == [large, "-m"]

    firn(tmp_path, "branch", "create", "b")
    keyed = pd.DataFrame({"k": ["a", "b"], "v": [1, 2]})
    lib.branch("b").upsert("keyed", keyed, on=["k"], create=True)
    lib.branch("b").upsert("keyed", keyed[keyed.k == "b"].assign(v=3), on=["k"])
    assert [lib.list_symbols(), lib.branch("b").read("keyed")["v"].to_pylist()] == [["s"], [1, 3]]


def test_errors_keep_their_codes(lib, tmp_path, monkeypatch):
    lib.write("s", days("2024-01-02", 1))
    with fails("E_UNSORTED"):
        lib.append("s", days("2024-01-01", 1))
    with fails("E_SCHEMA"):
        lib.append("s", days("2024-01-03", "text"))
    with fails("E_SCHEMA", "column v"):
        lib.append("s", days("2024-01-03", 1, "text"))
    with fails("E_CONFLICT"):
        lib.write("s", pa.table({"v": [1]}), if_version=7)
    with fails("E_INVALID_ARGUMENT", "mesage"):
        lib.write("s", pa.table({"v": [1]}), mesage="")
    with fails("E_INVALID_ARGUMENT", "JSON"):
        lib.write("s", pa.table({"v": [1]}), metadata=np.nan)
    monkeypatch.delenv("FIRN_COMMAND", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with fails("E_UNSUPPORTED_STORE", "npm install"):
        lib.write("s", days("2024-01-02", 2))
    assert [each.version for each in lib.list_versions("s")] == [0]


def test_rows_that_are_cut_short_are_not_stored(lib, monkeypatch):
    whole = firndb.command._bytes_of
    table = pa.concat_tables([pa.table({"v": [1]})] * 2)
    cut = bytes(whole(table)).rindex(b"\xff\xff\xff\xff\0\0\0\0")
    monkeypatch.setattr(firndb.command, "_bytes_of", lambda table: whole(table)[:cut])
    with pytest.raises(firndb.FirnError, match="cut short"):
        lib.write("s", table)
    monkeypatch.setenv("FIRN_COMMAND", f"{sys.executable} -c 'import os; os.kill(os.getpid(), {int(signal.SIGKILL)})'")
    with fails("E_COMMIT_UNKNOWN"):
        lib.write("s", table)
    assert lib.list_symbols() == []


@long
def test_periods_and_intervals_keep_their_meaning_in_another_process_and_through_appends(tmp_path):
    lib = firndb.open(tmp_path).create_library("default", encoding="packed")
    frame = pd.DataFrame({"p": pd.period_range("2024", periods=2000, freq="M"), "i": pd.interval_range(0, 2000)})
    lib.write("s", frame)
    script = "import firndb, sys; print(*firndb.open(sys.argv[1]).library().read_pandas('s').iloc[1])"
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "2024-02 (1, 2]\n"
    with fails("E_SCHEMA", r"period\[M\]"):
        lib.append("s", frame.assign(p=frame.p.dt.asfreq("D")))
    with fails("E_SCHEMA", "left"):
        lib.append("s", frame.assign(i=frame.i.array.set_closed("left")))


@long
def test_what_would_come_back_otherwise_is_refused_or_warned_of(lib):
    def graded(*order):
        return pd.DataFrame({"g": pd.Categorical(["hi"], order, ordered=True), "ids": [[None, 2**60 + 1]]})

    lib.write("graded", graded("lo", "hi"))
    with fails("E_SCHEMA", "stored categories"):
        lib.append("graded", graded("lo", "mid", "hi"))
    assert lib.read_pandas("graded").ids[0][1] == 2**60 + 1
    assert len((frame := lib.to_dask("graded"))[frame.g > "lo"].compute()) == 1
    lib.write("filtered", pd.DataFrame({"k": list("abc")})[1:])
    with fails("E_SCHEMA", "default one"):
        lib.upsert("filtered", pd.DataFrame({"k": ["b"]}), on=["k"])
    for values, words in [
        (pd.cut([1], [0, 2]), "rename_categories"),
        (pd.Categorical(TIMES[:1]), "rename_categories"),
        ([date(2024, 1, 1), datetime(2024, 1, 1, 12)], "mixes"),
    ]:
        with fails("E_SCHEMA", words):
            lib.write("s", pd.DataFrame({"v": values}))
    for labels in [[True, False], [date(2024, 1, 1), date(2024, 1, 2)]]:
        with pytest.warns(match="stored as text"):
            lib.write("s", pd.DataFrame([[1, 2]], columns=labels))
        assert lib.read_pandas("s").columns.tolist() == [str(label) for label in labels]
    lib.write("s", pd.DataFrame([[1, 2]], columns=pd.CategoricalIndex(["a", "b"])))
    assert lib.read_pandas("s").columns.tolist() == ["a", "b"]


@pytest.mark.parametrize("address", ['"s3://bucket/firn"', "'s3://bucket'", "prices ", "~/prices", "URL=s3://bucket"])
def test_a_mangled_address_is_not_taken_for_a_folder(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(firndb.FirnError, match="The store's"):
        firndb.open(address).library("eod", create=True)
    assert not list(tmp_path.iterdir())


def test_a_new_library_is_packed_unless_plain_is_asked_for(tmp_path):
    store = firndb.open(tmp_path)
    table = pa.table({"n": range(5000)})
    libraries = {
        "opened": store.library("opened", create=True),
        "created": store.create_library("created"),
        "plain": store.create_library("plain", encoding="plain"),
    }
    for name, lib in libraries.items():
        lib.write("s", table)
        assert lib.read("s") == table
        (segment,) = tmp_path.glob(f"default/{name}/*/data/s/*")
        assert (b"firn.packed" in segment.read_bytes()) == (name != "plain")
