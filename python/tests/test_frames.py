"""Frames come back equal, or are refused."""

import subprocess
import sys
import warnings
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import fails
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
        "money": [Decimal("1.10"), None, Decimal("-2.00"), Decimal("0.01")],
        "raw": [b"\0", None, b"", b"\xff"],
    },
    index=TIMES.rename("ts"),
)
DAYS = pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04"]).rename("day")
NAIVE = datetime(2024, 1, 2, 9, 30)


@pytest.fixture
def lib():
    return firndb.open("memory:").library(create=True)


@pytest.fixture
def dynamic(tmp_path):
    return firndb.open(tmp_path).create_library("dynamic", dynamic_schema=True)


def column(*values, dtype=None):
    return pd.DataFrame({"v": pd.Series(list(values), dtype=dtype)})


def assert_stored(lib, *frames):
    """The symbol "s" holds what pandas makes of the frames."""
    whole = pd.concat(frames, ignore_index=frames[0].index.equals(pd.RangeIndex(len(frames[0]))))
    assert_frame_equal(lib.read_pandas("s"), whole, check_exact=True, check_freq=False)


@pytest.mark.parametrize("encoding", ["plain", "packed"])
def test_zones_nanoseconds_categoricals_and_nulls_come_back_equal(tmp_path, encoding):
    lib = firndb.open(tmp_path).create_library("lib", encoding=encoding, rows_per_segment=3000)
    frame = EVERY_KIND.iloc[np.arange(4).repeat(2000)]
    assert lib.write("-s/é", frame) == firndb.Commit("-s/é", 0, 8000, True)
    assert_frame_equal(lib.read_pandas("-s/é"), frame)
    assert_frame_equal(
        lib.read_pandas("-s/é", columns=["grade"], start=TIMES[1], end=TIMES[1]), frame[2000:4000][["grade"]]
    )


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


@pytest.mark.parametrize("on", [None, ["ticker"]])
@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("names", [["day", "ticker"], ["ticker", "day"], ["day", "venue", "ticker"], [None, "ticker"]])
def test_an_upsert_takes_every_level_of_the_index_for_its_key(lib, names, partial, on):
    levels = [{"ticker": ["A", "B", "C"], "venue": [7, 8]}.get(name, DAYS[:2]) for name in names]
    frame = pd.DataFrame({"v": 1.0, "w": 2}, index=pd.MultiIndex.from_product(levels, names=names))
    lib.write("s", frame)
    frame.iloc[4, 0] = 99.0
    lib.upsert("s", frame.iloc[[4], :1] if partial else frame.iloc[[4]], partial=partial, on=on)
    assert_frame_equal(lib.read_pandas("s").sort_index(), frame.sort_index())


def test_the_levels_are_the_key_if_they_are_unnamed_or_come_as_columns_or_in_a_batch(lib):
    frame = pd.DataFrame({"v": 1}, index=pd.MultiIndex.from_product([DAYS[:1], ["A", "B"]], names=["day", "ticker"]))
    unnamed = frame.rename_axis([None, None])
    lib.write_batch({"unnamed": unnamed, "columns": frame, "batch": frame})
    lib.upsert("unnamed", unnamed[1:] + 1)
    lib.upsert("columns", (frame[1:] + 1).reset_index())
    lib.upsert_batch({"batch": frame[1:] + 1})
    assert [lib.read_pandas(symbol).v.tolist() for symbol in lib.list_symbols()] == [[1, 2]] * 3


@pytest.mark.parametrize("verb", ["append", "upsert"])
@pytest.mark.parametrize("number", [1_700_000_000, 1.7e18, True])
@pytest.mark.parametrize("moment", [NAIVE, NAIVE.replace(tzinfo=UTC), NAIVE.date(), timedelta(1), pd.Period("2024")])
def test_numbers_and_times_never_share_a_column(lib, dynamic, verb, number, moment):
    for library in (lib, dynamic):
        for first, second in [(moment, number), (number, moment)]:
            library.write("s", column(first).set_axis(DAYS[:1]))
            with fails("E_SCHEMA"):
                getattr(library, verb)("s", column(second).set_axis(DAYS[1:2]))


@pytest.mark.parametrize("gap", [np.nan, None, pd.NaT])
@pytest.mark.parametrize("value", [NAIVE, TIMES[2], "text", 1.5, timedelta(1), pd.Period("2024-01"), Decimal("1.5")])
def test_a_column_of_only_nulls_takes_the_type_of_its_first_values(lib, gap, value):
    lib.write("s", column(gap))
    assert_stored(lib, column(gap))
    lib.append("s", column(value))
    lib.append("s", column(gap))
    assert_stored(lib, column(None, value, None, dtype=column(value).v.dtype))


def test_a_column_that_began_as_nan_takes_whole_numbers_and_then_fractions(lib):
    for value in (np.nan, 1, 2.5):
        lib.append("s", column(value))
    assert_stored(lib, column(np.nan, 1, 2.5))


@pytest.mark.parametrize(
    "values",
    [
        [NAIVE, NAIVE.replace(tzinfo=UTC)],
        [NAIVE, 1_700_000_000],
        [NAIVE, 1.5],
        [NAIVE.date(), NAIVE],
        [NAIVE.date(), 3],
        [timedelta(1), 3],
        [TIMES[2], TIMES[2].tz_convert("Asia/Tokyo")],
        [time(1, tzinfo=UTC), time(1)],
        [2**53 + 1, 0.5],
        [True, 0.5],
        [np.ma.array([1, 2], mask=[0, 1]), np.array([3])],
        ["a", b"a"],
        ["a", 1],
        [[NAIVE], [1]],
        [{"a": 1}, {"b": 1}],
        [{1}, {2}],
        [np.datetime64(1, "ns"), np.int8(3)],
        [np.array([1], "M8[ns]"), np.array([1])],
        [{"a": [np.datetime64(1, "ns")]}, {"a": [np.float32(1)]}],
    ],
    ids=repr,
)
def test_objects_that_no_one_type_holds_are_refused(lib, values):
    for each in (values, values[::-1], [None, *values]):
        with fails("E_SCHEMA", "v"):
            lib.write("s", column(*each, dtype=object))
    assert lib.list_symbols() == []


@pytest.mark.parametrize(
    "value",
    [TIMES[2], TIMES[2].tz_localize(None), pd.Timedelta(1), datetime(1, 1, 1), 2**62 + 1, time(1), {"a": 2**62 + 1}],
    ids=repr,
)
def test_objects_of_one_kind_keep_every_digit(lib, value):
    lib.write("s", column(value, None, dtype=object))
    assert lib.read_pandas("s").v.tolist() == [value, None]


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index([10, 20, 30]),
        pd.Index([0.5, 2**53 + 1, 1.5], object),
        pd.Index([10, "a", None]),
        pd.Index([True, False, "a"]),
        pd.Index([date(2024, 1, day) for day in (1, 2, 3)]),
        pd.Index([np.timedelta64(1, "ns"), b"a", Decimal("1.5")]),
        pd.MultiIndex.from_product([["Close"], ["AAA", "BBB", "CCC"]], names=["field", "ticker"]),
        pd.MultiIndex.from_product([[1], DAYS[:3].as_unit("s")]),
        DAYS[:3].as_unit("ms").tz_localize("dateutil/Europe/London"),
        DAYS[:3].tz_localize(timezone(timedelta(hours=2))),
        pd.to_timedelta([1, 2, 3]),
        pd.period_range("2024", periods=3, freq="M"),
        pd.interval_range(0, 3),
    ],
    ids=lambda labels: repr(labels[0]),
)
def test_labels_come_back_equal_after_a_column_is_added(dynamic, labels):
    frame = pd.DataFrame([[1.0, 2.0, np.nan], [4.0, 5.0, 6.0]], columns=labels)
    dynamic.write("s", frame.iloc[:1, :2])
    dynamic.append("s", frame.iloc[1:])
    back = dynamic.read_pandas("s")
    assert [back.columns.tolist(), back.columns.names] == [labels.tolist(), labels.names]
    assert_frame_equal(back.set_axis(labels, axis=1), frame)
    assert getattr(back.columns, "unit", None) == getattr(labels, "unit", None)
    assert dynamic.read_pandas("s", columns=[labels[1]]).columns.tolist() == [labels[1]]


def test_labels_outlast_an_alteration_of_other_columns(lib):
    lib.write("s", pd.DataFrame([[1, 2, 3]], columns=[10, 20, 30]))
    lib.alter("s", add={"new": pa.float64()}, rename={20: "twenty"}, drop=[30])
    assert lib.read_pandas("s").columns.tolist() == [10, "twenty", "new"]
    lib.write("s", pd.DataFrame({("Close", "AAA"): [1]}))
    lib.alter("s", add={"new": pa.float64()})
    assert lib.read_pandas("s").columns.tolist() == [("Close", "AAA"), ("new", "")]


@pytest.mark.parametrize("labels", [[1, "1"], ["a", "a"], ["a", "\ud800"], ["a", 1j], ["a", frozenset()]], ids=ascii)
def test_labels_that_could_not_come_back_are_refused(lib, labels):
    with fails("E_SCHEMA", "label"):
        lib.write("s", pd.DataFrame([[1, 2]], columns=pd.Index(labels, object)))


def test_decimals_grow_in_width_and_in_scale(lib):
    values = [Decimal(text) for text in ("9.75", "10.25", "-123456789012345678.5", "0.00001", "1E+3")]
    for value in values:
        lib.append("s", column(value))
    assert lib.read_pandas("s").v.tolist() == values
    with fails("E_SCHEMA"):
        lib.append("s", column(Decimal("1E-30")))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("whole", "other"),
    [
        ([1, 2], [3, np.nan]),
        ([1, 2], [np.nan] * 2),
        (["a"], [np.nan]),
        ([True, False], [True, None]),
        ([Decimal("9.5")], [Decimal("10.25")]),
    ],
)
def test_dask_partitions_may_differ_in_type_as_appended_frames_may(lib, whole, other, order):
    parts = [column(*values) for values in (whole, other)[::order]]
    meta = parts[0][:0]
    with dask.config.set({"dataframe.convert-string": False}):
        lib.write_dask("s", dd.from_map(parts.__getitem__, [0, 1], meta=meta, enforce_metadata=False))
    expected = [None if pd.isna(value) else value for part in parts for value in part.v]
    assert lib.read("s")["v"].to_pylist() == expected


@pytest.mark.parametrize("index", [DAYS[:2], TIMES[1:3], pd.Index([5, 7], name="n"), pd.Index(["b", "a"], name="k")])
def test_a_frame_of_only_labels_takes_the_types_and_the_index_of_the_first_rows(lib, index):
    lib.write("s", pd.DataFrame(columns=["v", "w"]))
    assert lib.read_pandas("s").columns.tolist() == ["v", "w"]
    frame = pd.DataFrame({"v": [1.5, 2.5], "w": ["a", "b"]}, index=index)
    lib.append("s", frame)
    assert_stored(lib, frame)


@pytest.mark.parametrize("verb", ["append", "upsert", "update"])
@pytest.mark.parametrize("empty", [pd.DataFrame(), pd.DataFrame(columns=["v"]), column(1.5).set_axis(DAYS[:1])[:0], []])
def test_adding_no_rows_leaves_the_table_as_it_was(lib, verb, empty):
    frame = column(1.5).set_axis(DAYS[:1])
    lib.write("s", frame)
    getattr(lib, verb)("s", empty)
    assert_stored(lib, frame)


@pytest.mark.parametrize("picks", [([1, 3], [0, 2]), ([1, 3], [3, 1], [2]), ([3, 1], [0, 1]), ([1, 3], [0, 1, 2, 3])])
def test_filtered_frames_can_be_appended_to_one_another(lib, picks):
    frames = [column(0, 10, 20, 30).iloc[rows] for rows in picks]
    for frame in frames:
        lib.append("s", frame)
    assert_stored(lib, *frames)


def test_the_numbers_of_filtered_rows_are_no_key_and_real_indexes_must_still_rise(lib):
    lib.write("s", pd.DataFrame({"k": list("abc")})[1:])
    with fails("E_SCHEMA", "default one"):
        lib.upsert("s", pd.DataFrame({"k": ["b"]}), on=["k"])
    lib.write("s", column(1).set_axis(pd.Index([5], name="n")))
    with fails("E_UNSORTED"):
        lib.append("s", column(1).set_axis(pd.Index([4], name="n")))


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ({np.int64(1): np.int64(2)}, {"1": 2}),
        ([np.float32(0.5), np.bool_(True), np.array([[1, 2]]), Decimal("1.10")], [0.5, True, [[1, 2]], "1.10"]),
        ([TIMES[2], DAYS[0].date()], ["2001-09-08T21:46:40.000000001-04:00", "2024-01-01"]),
        (np.array([1], "M8[ns]"), ["1970-01-01T00:00:00.000000001"]),
    ],
)
def test_metadata_is_stored_as_json_has_it(lib, given, stored):
    lib.write("s", column(1), metadata=given)
    assert lib.read_metadata("s") == stored


@pytest.mark.parametrize("metadata", [np.int64(2**53 + 1), np.float64("inf"), {1: 0, "1": 0}, {1}])
def test_metadata_that_json_would_change_is_refused(lib, metadata):
    with fails("E_INVALID_ARGUMENT", "JSON"):
        lib.write("s", column(1), metadata=metadata)


def test_periods_are_stored_without_a_warning(lib):
    months = pd.period_range("2024", periods=2, freq="M")
    frame = pd.DataFrame({"p": months, "i": pd.interval_range(0, 2)}, index=months)
    with warnings.catch_warnings(action="error"):
        lib.write("s", frame)
        lib.append("s", frame)
        assert_stored(lib, frame, frame)


def test_a_gap_among_intervals_of_integers_comes_back_as_a_gap(lib):
    lib.write("s", column(pd.Interval(1, 2)))
    lib.append("s", column(np.nan))
    assert_stored(lib, column(pd.Interval(1, 2), np.nan, dtype="interval[float64, right]"))


def test_a_fixed_offset_comes_back_as_pandas_parses_it(lib):
    frame = column(pd.Timestamp("2024-01-02T09:30+02:00"))
    lib.write("s", frame)
    assert_stored(lib, frame)


def graded(value, *order):
    return pd.DataFrame({"g": pd.Categorical([value], order, ordered=True)})


def test_the_order_of_categories_outlasts_rows_without_a_value(lib, dynamic):
    for library in (lib, dynamic):
        library.write("s", graded("hi", "lo", "hi"))
        library.append("s", graded(None, "other", "hi", "lo"))
        with fails("E_SCHEMA", "stored categories"):
            library.append("s", graded("hi", "lo", "mid", "hi"))
        assert_stored(library, graded("hi", "lo", "hi"), graded(None, "lo", "hi"))
    assert len((frame := dynamic.to_dask("s"))[frame.g > "lo"].compute()) == 1


@pytest.mark.parametrize("rows", [0, 1])
def test_categories_are_kept_though_no_row_has_one(dynamic, rows):
    frame = pd.DataFrame({"g": pd.Categorical([None], ["b", "a"]), "n": 1}, index=DAYS[:1])[:rows]
    dynamic.write("s", frame)
    assert_stored(dynamic, frame)


@pytest.mark.parametrize("values", [pd.cut([1], [0, 2]), TIMES[:1], [(1, 2)], [pd.Period("2024")]], ids=repr)
def test_categories_that_arrow_cannot_give_back_are_refused(lib, values):
    with fails("E_SCHEMA", "rename_categories"):
        lib.write("s", column(*values).astype("category"))


def test_integers_beside_a_null_in_a_list_are_not_rounded(lib):
    lib.write("s", column([None, 2**60 + 1]))
    assert int(lib.read_pandas("s").v[0][1]) == 2**60 + 1


def test_dask_partitions_that_mean_different_things_are_refused(lib):
    for parts in [
        [column(pd.Period("2024-01")), column(pd.Period("2024-01-05"))],
        [graded("lo", "lo", "hi"), graded("lo", "hi", "lo")],
    ]:
        with fails("E_SCHEMA", "stored"):
            lib.write_dask("s", dd.from_map(parts.__getitem__, [0, 1], meta=parts[0][:0], enforce_metadata=False))


def test_row_numbers_are_kept_apart_from_a_column_named_index(dynamic):
    frame = pd.DataFrame({"index": [7, 8, 9]})
    for rows in (frame[2:], frame[1:]):
        dynamic.append("s", rows)
    assert_stored(dynamic, frame[2:], frame[1:])
    dynamic.write("s", frame, index=False)
    dynamic.append("s", column(1, 2)[1:])
    assert dynamic.read("s")["index"].to_pylist() == [7, 8, 9, None]


def test_row_numbers_do_not_slip_into_the_key_of_an_upsert(lib):
    lib.write("s", pd.DataFrame({"k": list("abc")})[1:])
    with fails("E_SCHEMA", "row numbers"):
        lib.upsert("s", pd.DataFrame({"k": ["c"]}, index=[7]), on=["k"])


def test_another_index_does_not_become_a_further_level(dynamic):
    first = column(1).set_axis(pd.Index(["a"], name="k"))
    dynamic.write("s", first)
    with fails("E_SCHEMA", "stored rows lack"):
        dynamic.append("s", first.rename_axis("other"))
    dynamic.append("s", first.rename_axis(None))
    assert_stored(dynamic, first, first)


def test_an_index_of_tuples_is_refused(lib):
    with fails("E_SCHEMA", "from_tuples"):
        lib.write("s", column(1).set_axis(pd.Index([(1, 2)], tupleize_cols=False)))


def test_levels_that_are_named_by_numbers_keep_their_own_values(lib):
    frame = column(1).set_axis(pd.MultiIndex.from_tuples([("a", "b")], names=[1, 0]))
    lib.write("s", frame)
    assert [lib.read_pandas("s").index.tolist(), lib.read_pandas("s").index.names] == [[("a", "b")], [1, 0]]


def test_periods_of_two_frequencies_do_not_meet_in_a_finalize_or_a_writer(lib):
    months, days = (pd.DataFrame({"v": [pd.Period(text)]}) for text in ("2024-01", "2024-01-05"))
    lib.stage("staged", months)
    lib.stage("staged", days)
    with fails("E_SCHEMA", "pandas.period"):
        lib.finalize("staged")
    with fails("E_SCHEMA", "period"), lib.writer(flush_ms=600_000) as writer:
        writer.append("fed", months)
        writer.append("fed", days)
    assert lib.read_pandas("fed").equals(months)


def test_a_frame_without_rows_or_columns_makes_no_version(lib):
    lib.write("s", pd.DataFrame({"v": [1]}, pd.to_datetime(["2024-01-01"])))
    assert not lib.append("s", pd.DataFrame()).applied and not lib.update("s", pd.DataFrame()).applied
    assert lib.update("s", pd.DataFrame(), start="2024").rows == 0


def test_shuffled_row_numbers_replace_sorted_ones(lib):
    frame = pd.DataFrame({"v": range(4)})
    lib.write("s", frame[1:])
    lib.write("s", frame[::-1])
    assert_frame_equal(lib.read_pandas("s"), frame[::-1], check_index_type=False)


def test_dask_reads_a_store_in_memory():
    lib = firndb.open("memory:").library(create=True)
    lib.write("s", {"v": [1, 2]})
    assert lib.to_dask("s").v.sum().compute() == 3


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_long_frame_of_text_comes_back_equal_however_its_segments_hold_it(lib, dtype):
    n = np.arange(600_000)
    names = np.array([None, *map(str, range(300_000))], object)
    columns = {
        "few": names[1 + n % 7],
        "few, then many": names[np.where(n < 530_000, (n + 1) % 9, n % 300_000)],
        "many, then few": names[np.where(n < 530_000, 1 + n % 300_000, n % 9)],
        "then none": names[np.where(n < 5, 1, 0)],
    }
    frame = pd.DataFrame(columns, dtype=dtype).assign(raw=np.array([b"a", None], object)[n % 2])
    lib.write("s", frame)
    lib.append("s", frame)
    assert lib.read_pandas("s").equals(pd.concat([frame, frame], ignore_index=True))
    with fails("E_SCHEMA", "few"):
        lib.write("s", frame.assign(few=np.where(n < 2**19, frame.few.astype(object), 1)))
    assert lib.describe("s").version == 1


def test_rows_are_fitted_to_the_table_as_it_is_now_and_its_shape_is_not_asked_for_each_time(tmp_path, monkeypatch):
    lib = firndb.open(tmp_path).create_library("lib", dynamic_schema=True)
    asked, ask = [], firndb.editor.ask_shape
    monkeypatch.setattr(firndb.editor, "ask_shape", lambda *args: asked.append(1) or ask(*args))
    for _ in range(5):
        lib.append("s", pd.DataFrame({"v": [1.0], "t": pd.to_datetime(["2024-01-01"], utc=True), "text": "é"}))
    assert len(asked) == 2
    firndb.open(tmp_path).library("lib").write("s", pd.DataFrame({"v": [1]}))
    lib.append("s", pd.DataFrame({"v": [2.0]}))
    assert lib.read_pandas("s").v.dtype == "int64"
