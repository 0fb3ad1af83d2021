"""Rules, blame, revert and erase, where they meet frames. The model holds their answers against Node's."""

import pandas as pd
import pyarrow as pa
from conftest import fails

import firndb

RULES = {"key": ["ticker"], "not_null": ["close"], "checks": {"positive": "close > 0"}}


def prices(*rows):
    frame = pd.DataFrame(rows, columns=["day", "ticker", "close"])
    return frame.assign(day=pd.to_datetime(frame["day"], unit="D")).set_index(["day", "ticker"])


def test_a_frames_nan_is_null_and_its_levels_can_be_the_key(lib):
    lib.write("s", prices((1, "A", 1.0), (1, "B", 2.0)), rules=RULES)
    assert lib.describe("s").rules == RULES
    for row, words in [((2, "A", float("nan")), "not null"), ((1, "B", 3.0), "the key"), ((2, "A", -1.0), "positive")]:
        with fails("E_RULE", words):
            lib.append("s", prices(row))
    lib.upsert("s", prices((1, "B", 5.0), (2, "C", 6.0)), delete_missing=True)
    pd.testing.assert_frame_equal(lib.read_pandas("s"), prices((1, "B", 5.0), (2, "C", 6.0)))
    lib.set_rules("s", lib.describe("s").rules | {"checks": {}})
    lib.append("s", prices((3, "A", -1.0)))
    with fails("E_INVALID_ARGUMENT", "not_null"):
        lib.set_rules("s", {"notNull": ["close"]})


def test_a_key_needs_no_index_and_row_numbers_are_none(lib):
    lib.write("s", pd.DataFrame({"k": ["a", "b"], 7: [1, 2]}), rules={"key": ["k"], "not_null": [7]})
    with fails("E_RULE", "the key"):
        lib.append("s", pd.DataFrame({"k": ["a"], 7: [3]}))
    lib.upsert("s", pd.DataFrame({"k": ["b"], 7: [3]}))
    assert lib.read_pandas("s")[7].tolist() == [1, 3]
    filtered = pd.DataFrame({"k": ["a", "x", "a", "y", "z"]}).iloc[[0, 2, 3]]
    with fails("E_SCHEMA", "reset_index"):
        lib.write("t", filtered, rules={"key": ["k"]})


def test_a_bad_value_is_found_undone_and_erased(lib):
    lib.write("s", prices((1, "A", 1.0), (1, "B", 2.0)), rules=RULES)
    lib.upsert("s", prices((1, "A", 100.0)), message="typo")
    lib.upsert("s", prices((1, "B", 3.0)))
    [found] = lib.blame("s", where=firndb.col("close") > 50).to_pylist()
    assert (found["version"], found["message"]) == (1, "typo")
    assert lib.revert("s", 1).commits[0].version == 3
    assert lib.revisions("s", where="ticker = A", removed=True)["change"].to_pylist().count("removed") == 2
    assert vars(lib.erase("s", "ticker = B")) == {"rows": 2, "versions": [0, 1, 2, 3], "snapshots": []}
    pd.testing.assert_frame_equal(lib.read_pandas("s", as_of=0), prices((1, "A", 1.0)))
    with fails("E_INVALID_ARGUMENT", "a symbol and a version"):
        lib.revert("s")


def test_a_widened_column_comes_back_with_its_new_dtype(lib):
    lib.write("s", pd.DataFrame({"n": pd.array([1, None], "Int8"), "f": pd.array([0.5, 1], "float32")}))
    lib.alter("s", widen={"n": pa.int64(), "f": "float64"})
    lib.append("s", pd.DataFrame({"n": pd.array([2**40], "Int64"), "f": [0.1]}))
    expected = pd.DataFrame({"n": pd.array([1, None, 2**40], "Int64"), "f": [0.5, 1, 0.1]})
    pd.testing.assert_frame_equal(lib.read_pandas("s"), expected)
