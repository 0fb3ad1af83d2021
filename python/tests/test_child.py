"""The engine's process, which nobody should have to think about. These tests look at it through Linux's /proc."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from conftest import fails, long

import firndb
from firndb.client import child

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def engine():
    return child.running()._process.pid


def is_alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def kill_engine():
    os.kill(pid := engine(), signal.SIGKILL)
    until(lambda: not is_alive(pid))


def script(text, *args, **options):
    head = "import firndb, os, sys, time\nfrom firndb.client import child\n"
    command = [sys.executable, "-c", head + text, *args]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.PIPE, text=True, **options)


def rows_that(step):
    """A stream that takes a step between its two batches."""

    def batches():
        yield pa.record_batch({"v": [1]})
        step()
        yield pa.record_batch({"v": [2]})

    return pa.RecordBatchReader.from_batches(pa.schema({"v": pa.int64()}), batches())


def test_it_starts_on_first_use_and_ends_with_a_killed_parent_whose_fork_lives_on():
    text = """assert child._child is None
firndb.open("memory:")
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
print(child._child._process.pid, flush=True)
time.sleep(100)"""
    with script(text) as parent:
        pid = int(parent.stdout.readline())
        assert is_alive(pid)
        parent.kill()
        until(lambda: not is_alive(pid))


def test_it_listens_on_no_port(lib):
    lib.write("s", {"v": [1]})
    lib.sql("from s")
    files = {os.readlink(each) for each in Path(f"/proc/{engine()}/fd").iterdir()}
    tables = [Path(f"/proc/net/{name}") for name in ("tcp", "tcp6")]
    rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()[1:]]
    assert files and not files & {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}


def test_calls_from_threads_run_side_by_side_and_lose_nothing(lib):
    all_have_begun = threading.Barrier(4, timeout=60)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: lib.write(name, rows_that(all_have_begun.wait)), "abcd"))
        list(threads.map(lambda n: lib.append("s", {"v": [n]}), range(40)))
    assert lib.list_symbols() == [*"abcd", "s"]
    assert sorted(lib.read("s")["v"].to_pylist()) == list(range(40))


def append_from_elsewhere(lib):
    lib.append("s", {"v": [2]})
    return engine()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_another_process_gets_an_engine_of_its_own_for_a_pickled_library(tmp_path, monkeypatch, method):
    monkeypatch.chdir(tmp_path)
    branch = firndb.open("store", author="ann").library(create=True).create_branch("b")
    branch.write("s", {"v": [1]})
    monkeypatch.chdir("store")
    own = engine()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(append_from_elsewhere, [branch]) != own
    assert [engine(), branch.read("s")["v"].to_pylist(), branch.describe("s").author] == [own, [1, 2], "ann"]


def test_what_lives_in_one_engine_cannot_be_pickled(lib):
    with fails("E_INVALID_ARGUMENT", "memory"):
        pickle.dumps(firndb.open("memory:").library(create=True))
    with fails("E_INVALID_ARGUMENT", "Pass the library"):
        lib.transaction(pickle.dumps)


def test_ctrl_c_cancels_a_call_and_leaves_the_library_usable(tmp_path):
    text = """lib = firndb.open(sys.argv[1]).library(create=True)
lib.write("s", {"v": [1]})
pid = child._child._process.pid
def slowly(tx):
    tx.append("s", {"v": [2]})
    print("begun", flush=True)
    tx.sql("select count(*) from range(10000000000000) where hash(range) = 1")
try:
    lib.transaction(slowly)
except KeyboardInterrupt:
    lib.append("s", {"v": [3]})
    print(lib.read("s")["v"].to_pylist(), pid == child._child._process.pid)"""
    with script(text, tmp_path, start_new_session=True) as parent:
        assert parent.stdout.readline() == "begun\n"
        time.sleep(0.5)
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate(timeout=60)[0] == "[1, 3] True\n"


def test_its_death_makes_a_commit_in_flight_unknown_and_the_next_call_starts_another(lib):
    lib.write("s", {"v": [0]})
    with fails("E_COMMIT_UNKNOWN"):
        lib.append("s", rows_that(kill_engine))
    assert lib.append("s", {"v": [3]}).rows == 2
    kill_engine()
    assert lib.append("s", {"v": [4]}).rows == 3


def test_its_death_ends_a_scan_with_an_error_and_never_early(lib):
    lib.write("s", {"v": np.arange(5_000_000)})
    reader = lib.scan("s")
    kill_engine()
    with pytest.raises(firndb.FirnError):
        reader.read_all()


def test_a_store_in_memory_is_not_silently_empty_after_its_death():
    lib = firndb.open("memory:").library(create=True)
    kill_engine()
    with fails("E_NO_SUCH_LIBRARY"):
        lib.list_symbols()


@pytest.mark.parametrize("node", [None, "echo too old >&2; exit 1"])
def test_without_a_node_that_runs_it_the_error_says_how_to_get_one(tmp_path, node):
    if node:
        (tmp_path / "node").write_text(f"#!{shutil.which('sh')}\n{node}")
        (tmp_path / "node").chmod(0o755)
    text = "try: firndb.open('memory:')\nexcept firndb.FirnError as error: print(error)"
    with script(text, env={**os.environ, "PATH": str(tmp_path)}) as parent:
        said = parent.communicate()[0]
    assert "Node 20.19" in said and "nodejs.org" in said and ("too old" in said) == bool(node)


def test_a_writer_that_is_left_open_stores_its_rows_at_exit(lib, tmp_path):
    text = "firndb.open(sys.argv[1]).library().writer(flush_ms=600_000).append('s', {'v': [1]})"
    with script(text, tmp_path) as parent:
        assert parent.wait() == 0
    assert lib.describe("s").rows == 1


@long
def test_it_gives_its_memory_back_when_idle(lib):
    def megabytes(pid):
        with suppress(OSError):
            return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
        return 0

    kill_engine()
    lib.write("s", pa.table({"v": np.random.default_rng(1).random(50_000_000)}))
    lib.read("s")
    pid = engine()
    assert megabytes(pid) > 300
    until(lambda: megabytes(pid) < 150)
    assert lib.describe("s").rows == 50_000_000
