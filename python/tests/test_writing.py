from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import fails

import firndb


def days(start, *values):
    return pd.DataFrame({"v": values}, index=pd.date_range(start, periods=len(values), name="day"))


def test_each_change_and_its_options(lib):
    large = {"text": "é" * 200_000}
    lib.write("s", days("2024-01-01", 1, 2, 3), message="-m", metadata=large, known_at="2024-01-04")
    assert lib.append("s", days("2024-01-04", 4).rename_axis(None), once=("job", 1)).applied
    assert not lib.append("s", days("2024-01-05", 0), once=("job", 1)).applied
    lib.update("s", days("2024-01-02", 20), start=date(2024, 1, 2), end=pd.Timestamp("2024-01-03"))
    lib.upsert("s", days("2024-01-04", 40, 50), if_version=2)
    assert lib.read_pandas("s").v.tolist() == [1, 20, 40, 50]
    assert [lib.read_metadata("s", known_at="2024-01-04"), lib.list_versions("s")[-1].message] == [large, "-m"]

    lib.create_branch("b")
    keyed = pd.DataFrame({"k": ["a", "b"], "v": [1, 2]})
    lib.branch("b").upsert("keyed", keyed, on=["k"], create=True)
    lib.branch("b").upsert("keyed", keyed[keyed.k == "b"].assign(v=3), on=["k"])
    assert [lib.list_symbols(), lib.branch("b").read("keyed")["v"].to_pylist()] == [["s"], [1, 3]]


def test_errors_keep_their_codes(lib):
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
    assert [each.version for each in lib.list_versions("s")] == [0]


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
