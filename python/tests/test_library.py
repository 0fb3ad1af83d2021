"""What is Python's own in the calls beyond reads and writes. The model holds their answers against Node's."""

import dataclasses
import re
import threading
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import fails

import firndb


def days(start, *values):
    return pd.DataFrame({"v": values}, index=pd.date_range(start, periods=len(values), name="day"))


def values(lib, symbol, **options):
    return lib.read(symbol, **options)["v"].to_pylist()


def test_a_store_keeps_libraries_and_its_options(tmp_path):
    with firndb.open(tmp_path, "research", author="ann", cache={"dir": tmp_path / "cache"}) as store:
        lib = store.create_library("eod", rows_per_segment=5)
        store.set_library_options("eod", dynamic_schema=True)
        lib.write("s", days("2024-01-01", *range(7)))
        assert [store.list_libraries(), store.has_library("other")] == [["eod"], False]
        assert (lib.describe("s").segments, lib.describe("s").author, values(lib, "s")[-1]) == (2, "ann", 6)
        assert store.library("eod").options.dynamic_schema
    with fails("E_INVALID_ARGUMENT", "closed"):
        lib.read("s")
    assert firndb.clear_cache(tmp_path / "cache").bytes > 0
    with fails("E_PERMISSION"):
        firndb.open(tmp_path, "research", read_only=True).library("eod").delete_symbol("s")
    firndb.open(tmp_path, "research").delete_library("eod")
    with fails("E_NO_SUCH_LIBRARY", "create=True"):
        firndb.open(tmp_path, "research").library("eod")


def test_a_transaction_runs_again_after_a_race_and_publishes_nothing_if_it_raises(lib):
    lib.write_batch({"a": {"v": [10]}, "b": {"v": [0]}})
    seen = []

    def move(tx):
        seen.extend(values(tx, "a"))
        if len(seen) == 1:
            lib.write("a", {"v": [20]})
        tx.write_batch({"a": {"v": [0]}, "b": {"v": seen[-1:]}})
        return tx.sql("select v from b")["v"][0].as_py()

    result = lib.transaction(move, message="move")
    assert [seen, result.value, [each.symbol for each in result.commits]] == [[10, 20], 20, ["a", "b"]]
    assert [(each.message, len(each.changes)) for each in lib.log(limit=1)] == [("move", 2)]

    def failing(tx):
        tx.delete_symbol("a")
        raise KeyError("mine")

    def hiding(tx):
        tx.delete_symbol("a")
        with fails("E_SCHEMA"):
            tx.append("b", {"v": [1, "text"]})

    with pytest.raises(KeyError, match="mine"):
        lib.transaction(failing)
    with fails("E_SCHEMA"):
        lib.transaction(hiding)
    assert values(lib, "a") == [0]


def test_a_batch_goes_on_past_a_failure_unless_it_is_atomic(lib):
    lib.write("late", days("2024-02-01", 1))
    batch = {"fine": days("2024-01-01", 1), "late": days("2024-01-01", 1), "mixed": days("2024-01-01", 1, "a")}
    with fails("E_UNSORTED"):
        lib.append_batch({name: batch[name] for name in ("fine", "late")}, atomic=True)
    with fails("E_SCHEMA", "mixed"):
        lib.append_batch(batch, atomic=True)
    assert lib.list_symbols() == ["late"]
    with pytest.warns(match="2 of 3"):
        fine, late, mixed = lib.append_batch(batch)
    assert [fine, late.code, mixed.code] == [firndb.Commit("fine", 0, 1, True), "E_UNSORTED", "E_SCHEMA"]


def test_a_writer_gathers_appends_and_raises_a_failure_that_nobody_has_heard(lib):
    with lib.writer(flush_ms=600_000) as writer:
        futures = [writer.append("s", days(f"2024-01-0{day}", day)) for day in (1, 2, 3)]
        writer.append("plain", [{"v": 1}])
        writer.flush()
        assert {future.result().version for future in futures} == {0}
        writer.append("s", days("2023-01-01", 0))
        with fails("E_UNSORTED"):
            writer.flush()
        writer.append("s", days("2024-01-04", 4.0))
    assert [values(lib, "s"), lib.describe("s").index, lib.describe("plain").index] == [[1, 2, 3, 4], "day", None]
    with fails("E_INVALID_ARGUMENT", "closed"):
        writer.append("s", days("2024-01-05", 5))


def test_a_watch_resumes_after_an_event_and_ends_when_another_thread_closes_it(lib):
    for day in (1, 2, 3):
        lib.append("s", days(f"2024-01-0{day}", day))
    with lib.watch("s", after=0) as watch:
        event = next(watch)
    watch = lib.watch("s", after=event, interval_ms=10)
    assert [event.version, next(watch).version] == [1, 2]
    threading.Timer(0.1, watch.close).start()
    assert list(watch) == []


def test_a_typed_symbol_converts_its_data_and_refuses_other_tables(lib):
    columns = {"day": pa.timestamp("ms"), "v": pa.float32()}
    symbol = lib.symbol("s", columns, index="day")
    assert not symbol.exists()
    symbol.append([{"day": datetime(2024, 1, 1), "v": 1}])
    symbol.append(days("2024-01-02", 2.5))
    assert [symbol.describe().schema.types, symbol.read_pandas().v.tolist()] == [list(columns.values()), [1, 2.5]]
    lib.write("s", {"other": [1]})
    with fails("E_SCHEMA"):
        symbol.read()


def test_upkeep_gives_its_reports(lib, tmp_path):
    for day in range(1, 6):
        lib.append("s", days(f"2024-01-0{day}", day))
    assert lib.prune(keep_versions=2).pruned[0].kept == 2
    lib.compact()
    assert lib.describe("s").segments == 1
    before = lib.usage()
    assert lib.sweep(grace_ms=0, full=True).bytes > 0 and lib.usage() != before
    assert lib.verify(deep=True).ok and lib.repair("s", dry_run=True) and lib.upgrade()
    assert firndb.maintain(tmp_path, all_applications=True, keep_versions=1, grace_ms=0).ok
    copy = firndb.open("memory:").library(create=True)
    assert firndb.copy_library(lib, copy).symbols == ["s"]
    assert [len(copy.list_versions("s")), values(copy, "s")] == [1, [1, 2, 3, 4, 5]]


def test_a_seal_calls_the_users_functions_and_an_audit_finds_a_change(lib, tmp_path):
    class Notary:
        def __init__(self):
            self.kept = []

        def fetch(self, entries):
            return [f"token {at}" for at, _ in enumerate(entries)]

        def has(self, entries):
            return [False] * len(entries)

        def submit(self, entries):
            self.kept += entries

    lib.write("s", days("2024-01-01", 1))
    lib.create_snapshot("q1", metadata={"by": np.int64(7)})
    witness = lib.seal("q1", request_batch=(notary := Notary()), registrar=notary).witness
    assert notary.kept and lib.audit("q1", witness=witness).ok
    assert lib.describe_snapshots()[0].metadata == {"by": 7}
    (segment,) = tmp_path.glob("*/*/*/data/s/*")
    segment.write_bytes(segment.read_bytes()[:-1])
    assert not lib.audit("q1", witness=witness).ok


def test_results_are_dataclasses_that_a_notebook_shows_with_text_as_text(lib):
    lib.write(
        "<b>", days("2024-01-01", 1, 2).tz_localize("Asia/Tokyo"), message="<script>", known_at="2024-01-03T00:00"
    )
    found = lib.describe("<b>")
    assert dataclasses.is_dataclass(found) and found.known_at == datetime(2024, 1, 3, tzinfo=UTC)
    assert found.range == tuple(pd.date_range("2024-01-01", periods=2, tz="Asia/Tokyo"))
    assert lib.list_versions("<b>").to_pandas().message.tolist() == ["<script>"]
    for each in (found, lib.list_versions("<b>"), lib.log(), lib.create_branch("<script>")):
        assert "&lt;script&gt;" in each._repr_html_() and "<script>" not in each._repr_html_()


def test_long_calls_show_progress(lib, capsys):
    heard = []
    lib.write("s", {"v": np.arange(300_000)}, on_progress=heard.append)
    assert heard[-1].rows == 300_000
    lib.read("s", on_progress=True)
    assert "300,000 of 300,000 rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda lib: lib.read("s", asof=0), "Did you mean 'as_of'"),
        (lambda lib: lib.append("s", days("2024-01-05", 1, 2)[::-1]), "`sort`"),
        (lambda lib: lib.write("s", days("2024-01-01", 1), if_version="one"), "if_version"),
        (lambda lib: lib.write("s", days("2024-01-01", 1), known_at="2999-01-01"), "known_at"),
        (lambda lib: lib.write("s", days("2024-01-01", 1), prune_previous=1), "prune_previous"),
        (lambda lib: lib.append("s", days("2024-01-05", 1).assign(w=1)), "dynamic_schema"),
        (lambda lib: lib.read("s", start="2025", end="2024"), "start"),
        (lambda lib: lib.read("s", known_at="yesterday"), "known_at"),
        (lambda lib: lib.prune(), "keep_versions"),
        (lambda lib: lib.prune(keep_versions=0.5), "keep_versions"),
        (lambda lib: lib.sweep(grace_ms=-1), "grace_ms"),
        (lambda lib: lib.merge("b", on_conflict="mine"), "on_conflict"),
        (lambda lib: lib.read_many(prefix="", symbol_column="v"), "symbol_column"),
    ],
)
def test_errors_have_pythons_words_for_options(lib, mistake, words):
    lib.write("s", days("2024-01-01", 1))
    with pytest.raises(firndb.FirnError, match=words) as caught:
        mistake(lib)
    assert not re.search(r"\b[a-z]+[A-Z]|: true", caught.value.message)
