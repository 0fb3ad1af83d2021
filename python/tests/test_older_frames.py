"""Frames that the last release stored, which only pyarrow's own metadata describes."""

import json
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import firndb

TIMES = pd.date_range("2024-01-01", periods=4, tz="America/New_York", unit="ns")
COLUMNS = {
    "float": [1.5, np.nan, 2.5, 3.5],
    "small": np.array([1, 2, 3, 4], "uint8"),
    "masked": pd.array([2**62 + 1, 2, None, 4], "Int64"),
    "real": pd.array([1.5, None, 2.5, 3.5], "Float32"),
    "flag": pd.array([True, False, None, True], "boolean"),
    "text": ["é", None, "", "a"],
    "objects": np.array(["a", "b", "c", "d"], object),
    "string": pd.array(["a", None, "b", "c"], "string"),
    "arrow": pd.array([1, None, 3, 4], "int32[pyarrow]"),
    "arrow text": pd.array(["a", None, "b", "c"], pd.ArrowDtype(pa.string())),
    "category": pd.Categorical(["b", None, "a", "b"], ["unused", "b", "a"]),
    "grade": pd.Categorical([2, 1, None, 2], [2, 1], ordered=True),
    "zoned": TIMES.as_unit("s"),
    "span": pd.to_timedelta([1, None, 3, 4]),
    "month": pd.period_range("2024", periods=4, freq="M"),
    "band": pd.interval_range(0, 4),
    "day": [date(2024, 1, 2), None, date(1900, 1, 1), date(2024, 1, 2)],
    "money": [Decimal("1.10"), None, Decimal("-2.00"), Decimal("0.01")],
    "raw": [b"\0", None, b"", b"\xff"],
    "list": [[1], [2, 3], [], [4]],
}


def check(frame):
    """Stores its first half as the release did, and then appends the rest."""
    lib, first = firndb.open("memory:").library(create=True), frame[:2]
    has_index = not isinstance(frame.index, pd.RangeIndex)
    table = pa.Table.from_pandas(first, preserve_index=has_index or None)
    metadata = table.schema.pandas_metadata | ({} if has_index else {"index_columns": []})
    metadata = json.dumps(metadata).replace('"__index_level_0__"', '"index"')
    table = table.rename_columns([name.replace("__index_level_0__", "index") for name in table.column_names])
    table = table.select(list(dict.fromkeys([*json.loads(metadata)["index_columns"], *table.column_names])))
    is_ordered = has_index and (pa.types.is_temporal(table[0].type) or pa.types.is_integer(table[0].type))
    lib.write("s", table.replace_schema_metadata({"pandas": metadata}), index=is_ordered and table.column_names[0])
    assert_frame_equal(lib.read_pandas("s"), first, check_freq=False)
    lib.append("s", frame[2:])
    assert_frame_equal(lib.read_pandas("s"), frame, check_freq=False)
    return lib


def test_each_type_reads_equal_and_takes_more_rows():
    check(pd.DataFrame(COLUMNS))


def test_objects_read_as_the_release_read_them():
    frame = pd.DataFrame({"n": [2**62 + 1, None, 3, 4], "flag": [True, None, False, True]}, dtype=object)
    lib = firndb.open("memory:").library(create=True)
    lib.write("s", pa.Table.from_pandas(frame))
    assert_frame_equal(lib.read_pandas("s"), frame.astype({"n": "Int64", "flag": "boolean"}))


@pytest.mark.parametrize(
    "index",
    [
        TIMES,
        TIMES.rename("ts"),
        TIMES.rename("v"),
        pd.Index([1, 5, 7, 9]),
        pd.Index([date(2024, 1, day) for day in (1, 2, 3, 4)], name="day"),
        pd.Index(list("dcba")),
        pd.period_range("2024", periods=4, freq="M"),
        pd.MultiIndex.from_product([TIMES[:2], ["A", "B"]], names=["ts", "ticker"]),
        pd.MultiIndex.from_product([["A", "B"], TIMES[:2]]),
    ],
    ids=lambda index: f"{index.dtype} {index.names}",
)
def test_each_index_reads_equal_and_is_the_key_of_an_upsert(index):
    frame = pd.DataFrame({"v": [1, 2, 3, 4]}, index=index)
    lib = check(frame)
    lib.upsert("s", frame[1:2] * 10)
    assert sorted(lib.read_pandas("s").v) == [1, 3, 4, 20]


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index([10, 20]),
        pd.Index([0.5, 1.5], name="strike"),
        pd.MultiIndex.from_product([["Close"], ["AAA", "BBB"]], names=["field", None]),
        pd.MultiIndex.from_product([["Close"], [1, 2]]),
        TIMES[:2],
        TIMES[:2].tz_localize(None),
    ],
    ids=lambda labels: repr(labels[0]),
)
def test_labels_read_equal_and_find_their_columns(labels):
    check(pd.DataFrame(np.arange(8).reshape(4, 2), columns=labels))


def test_decimals_outgrow_the_width_of_their_first_frame():
    lib = check(pd.DataFrame({"v": [Decimal(text) for text in ("9.75", "1.25", "0.5", "3")]}))
    lib.append("s", pd.DataFrame({"v": [Decimal("10.125")]}))
    assert lib.read_pandas("s").v.tolist()[-2:] == [3, Decimal("10.125")]
