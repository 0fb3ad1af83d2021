import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import fails, long
from pandas.testing import assert_frame_equal

import firndb


def test_partitions_have_known_divisions_though_ties_span_segments_and_stay_on_one_version(tmp_path):
    lib = firndb.open(tmp_path).create_library("lib", rows_per_segment=10)
    rows = np.arange(100)
    table = pa.table(
        {
            "day": pa.array(rows // 7, pa.int32()).cast(pa.date32()),
            "n": pa.array(rows, mask=rows == 99),
            "items": [[row] for row in rows],
            "kind": pa.array(["a", "b"] * 50).dictionary_encode(),
        }
    )
    lib.write("s", table, index="day")
    frame, whole = lib.to_dask("s", partition_rows=20, start="1970-01-02"), lib.read_pandas("s", start="1970-01-02")
    lib.write("s", pa.table({"n": [1]}))
    assert (frame.npartitions, frame.divisions[0], frame.divisions[-1]) == (5, whole.index[0], whole.index[-1])
    for at, part in enumerate(frame.partitions):
        found = part.compute()
        assert found.index[0] == frame.divisions[at] and (at == 4 or found.index[-1] < frame.divisions[at + 1])
        assert found.n.dtype == "Int64"
    assert_frame_equal(frame[["n", "kind"]].compute(), whole[["n", "kind"]])
    assert frame["items"].compute().tolist() == [[row] for row in range(7, 100)]
    assert frame.loc["1970-01-03"].n.compute().tolist() == list(range(14, 21))
    assert len(lib.to_dask("s", as_of=0, start="1980").compute()) == 0


def test_a_table_without_an_index_keeps_its_order_and_other_writers_their_chunks(lib):
    lib.stage("s", {"v": [-1]})
    frame = pd.DataFrame({"v": range(30)})
    assert lib.write_dask("s", dd.from_pandas(frame, npartitions=3), message="all").rows == 30
    assert_frame_equal(lib.to_dask("s").compute(), frame)
    assert lib.to_dask("s").assign(n=1)[["n"]].sum(axis=1).compute().tolist() == [1] * 30
    with fails("E_SCHEMA"):
        lib.write_dask("s", dd.from_pandas(frame.rename(columns={"v": "w"}), npartitions=1), mode="append")
    lib.finalize("s")
    assert lib.read("s")["v"].to_pylist() == [*range(30), -1]


def test_an_index_of_integers_without_a_name_is_kept(lib):
    frame = pd.DataFrame({"v": range(4)}, [0, 1, 30, 40])
    lib.write_dask("s", dd.from_pandas(frame, npartitions=2))
    assert_frame_equal(lib.read_pandas("s"), frame)


def test_a_task_that_runs_twice_adds_its_rows_once_and_leaves_no_chunk(lib, tmp_path, monkeypatch):
    compute = dask.compute
    monkeypatch.setattr(dask, "compute", lambda *tasks: compute(*tasks) and compute(*tasks))
    assert lib.write_dask("s", dd.from_pandas(pd.DataFrame({"v": [1, 2]}), npartitions=1)).rows == 2
    assert not any(path.is_file() for path in tmp_path.glob("*/*/*/append/*/*"))


@pytest.mark.parametrize("index", ["n", False])
def test_where_keeps_the_rows_that_read_keeps(tmp_path, index):
    lib = firndb.open(tmp_path).create_library("lib", rows_per_segment=10)
    lib.write("s", pd.DataFrame({"n": range(100), "v": np.arange(100) % 7, "w": np.arange(100) * 2}), index=index)
    frame = lib.to_dask("s", where="v = 3 and w > 50", partition_rows=30)
    assert frame.npartitions == 4
    assert frame.w.compute().tolist() == [2 * n for n in range(26, 100) if n % 7 == 3]


def ticks(numbers):
    times = pd.to_datetime(numbers * 10**6, utc=True).rename("ts")
    return pd.DataFrame({"id": numbers, "ticker": numbers % 500, "price": numbers % 9973 / 100}, index=times)


@long
def test_a_cluster_that_loses_a_worker_stores_each_row_once(s3):
    distributed = pytest.importorskip("distributed")
    rows, step = 50_000_000, 1_000_000
    lib = firndb.open(s3).create_library("default", encoding="packed", rows_per_segment=step // 4)
    for start in range(0, rows, 10 * step):
        lib.append("ticks", ticks(np.arange(start, min(start + 10 * step, rows))))
    frame = lib.to_dask("ticks", partition_rows=step)
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, **on_loopback)
    with cluster, distributed.Client(cluster) as client:
        pids = client.run(os.getpid)

        def kill_a_worker_that_holds_a_chunks_id():
            while not (
                held := [each for key, each in client.who_has().items() if str(key).startswith("stage") and each]
            ):
                time.sleep(0.02)
            os.kill(pids[held[0][0]], signal.SIGKILL)

        with ThreadPoolExecutor() as threads:
            killing = threads.submit(kill_a_worker_that_holds_a_chunks_id)
            assert lib.write_dask("copy", frame).rows == rows
            killing.result(0)
        assert set(client.run(os.getpid).values()) != set(pids.values())
        lib.write_dask(
            "totals", lib.to_dask("copy", partition_rows=step).groupby("ticker", sort=True).id.sum().to_frame()
        )
    assert np.array_equal(lib.read("copy", columns=["id"])["id"].to_numpy(), np.arange(rows))
    assert lib.read_pandas("totals").id.tolist() == [sum(range(ticker, rows, 500)) for ticker in range(500)]
    assert lib.staged_symbols() == []
