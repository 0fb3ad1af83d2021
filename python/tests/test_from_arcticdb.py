import os
import re
import signal
import subprocess
import sys
import time
from datetime import datetime

import numpy as np
import pandas as pd
from arcticdb import Arctic
from conftest import long
from pandas.testing import assert_frame_equal

import firndb
from firndb.from_arcticdb import Import


def ticks(start, rows, shift=0.0):
    times = pd.date_range("2024", periods=start + rows, freq="s", tz="Europe/London")[start:]
    prices = np.random.default_rng(start).random(rows) + shift
    return pd.DataFrame({"price": np.where(prices < 0.1, np.nan, prices), "venue": "X"}, index=times)


def furnish(source):
    source.write("ticks", ticks(0, 300_000), metadata={"vendor": "v", "at": datetime(2024, 1, 2)})
    source.append("ticks", ticks(300_000, 10))
    source.snapshot("early", metadata={"by": "desk"})
    source.append("ticks", ticks(300_010, 10))
    source.update("ticks", ticks(300_005, 10, shift=1))
    source.write_metadata("ticks", [1])
    source.delete_data_in_range("ticks", (ticks(300_018, 1).index[0], None))
    source.write("a=b, c", pd.DataFrame({"k": pd.Categorical(["x", None]), "n": [1, 2]}))
    source.write("a=b, c", ticks(0, 3)[::-1], validate_index=False)
    source.write("levels", ticks(0, 3).set_index("venue", append=True))
    for zero in (0.0, -0.0):
        source.write("zeros", pd.DataFrame({"v": [zero], "text": pd.Series([np.nan], dtype=object)}))
    source.write("gone", ticks(0, 1))
    source.write_pickle("model", {"weights": 1})
    source.write("array", np.arange(3))
    source.snapshot("late")
    source.delete("ticks", versions=[1, 2])
    source.delete("gone")


@long
def test_every_version_arrives_equal_though_the_first_run_is_killed(tmp_path):
    uri, store = f"lmdb://{tmp_path}/arctic", tmp_path / "firn"
    source = Arctic(uri).create_library("eod")
    furnish(source)
    command = [
        sys.executable,
        "-m",
        "firndb",
        "import-arcticdb",
        uri,
        "eod",
        "--store",
        str(store),
        "--library",
        "default",
    ]
    with subprocess.Popen(command, start_new_session=True) as first:
        while first.poll() is None and len(list(store.glob("*/*/*/version/ticks/0*"))) < 2:
            time.sleep(0.01)
        os.killpg(first.pid, signal.SIGKILL)
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    lib = firndb.open(store).library()

    assert "'ticks': 0 -> 0, 1 -> 1, 3 -> 2, 4 -> 3, 5 -> 4\n" in report
    assert re.findall(r"'(\w+)', version 0 is left out", report) == ["array", "model"]
    assert "that JSON cannot hold has become text" in report and "'late' lacks 'model'" in report
    assert lib.list_symbols() == ["a=b, c", "levels", "ticks", "zeros"]
    assert lib.options.encoding == "packed"
    assert np.signbit(lib.read_pandas("zeros").v[0]) and "NaN in the text" in report
    for symbol in lib.list_symbols()[:-1]:
        originals = {key.version: info for key, info in source.list_versions(symbol).items() if not info.deleted}
        for version, (number, info) in zip(
            lib.list_versions(symbol), sorted(originals.items(), reverse=True), strict=True
        ):
            item = source.read(symbol, as_of=number)
            assert_frame_equal(lib.read_pandas(symbol, as_of=version.version), item.data, check_freq=False)
            assert version.known_at == info.date.floor("ms")
            assert number == 0 or lib.read_metadata(symbol, as_of=version.version) == item.metadata
    for snapshot, symbol in [("early", "ticks"), ("late", "ticks"), ("late", "gone")]:
        assert_frame_equal(
            lib.read_pandas(symbol, snapshot=snapshot), source.read(symbol, as_of=snapshot).data, check_freq=False
        )
    assert lib.describe_snapshots()[0].metadata == {"by": "desk"}

    lib.sweep(grace_ms=0, full=True)
    stored = sum(path.stat().st_size for path in store.glob("*/*/*/data/ticks/*"))
    assert stored < 1.05 * lib.describe("ticks").bytes

    source.append("ticks", ticks(400_000, 1))
    source.delete("levels")
    source.delete("zeros")
    source.delete_snapshot("late")
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "5 -> 4, 6 -> 5\n" in report and "'levels': ArcticDB version 0 is gone there" in report
    assert "'late' is not in ArcticDB" in report
    assert [(each.operation, each.rows) for each in lib.list_versions("ticks")[:2]] == [
        ("append", 300_019),
        ("update", 300_018),
    ]


@long
def test_a_library_that_was_made_again_is_not_taken_for_the_one_that_has_come_over(lib, tmp_path):
    for name in ("first", "second"):
        source = Arctic(f"lmdb://{tmp_path}/{name}").create_library("eod")
        source.write("s", ticks(0, 3))
        source.update("s", ticks(1, 1, shift=len(name)))
        work = Import(source, lib)
        list(work.run())
        if name == "first":
            assert_frame_equal(lib.read_pandas("s"), source.read("s").data, check_freq=False)
    assert work.losses[0] == "'s', version 0 is left out: the symbol has other versions in Firn already"
