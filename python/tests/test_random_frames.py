"""Whatever a frame holds, it comes back equal or is refused. FIRN_TEST_SEEDS=17 or 0:5000 chooses the seeds."""

import os
import random
import warnings
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
import pytest
from conftest import IS_LONG
from pandas.testing import assert_frame_equal
from random_frames import column_kind, index_kind, labels

import firndb

ENDS = [int(each) for each in os.getenv("FIRN_TEST_SEEDS", "0:3000" if IS_LONG else "0:100").split(":")]
SEEDS = range(ENDS[0], ENDS[1] if len(ENDS) > 1 else ENDS[0] + 1)


def plain(value, is_loose):
    """Values are equal if these are. Where types have met, 1 is 1.0, a date is its midnight, and zones are one."""
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item, is_loose) for item in value]
    if isinstance(value, dict):
        items = {key: plain(item, is_loose) for key, item in value.items()}
        return {key: item for key, item in items.items() if item is not None or not is_loose}
    if pd.isna(value):
        return None
    if isinstance(value, datetime | np.datetime64) or (is_loose and isinstance(value, date)):
        moment = pd.Timestamp(value)
        instant = int(moment.asm8.view("int64")) * 1000 ** ["ns", "us", "ms", "s"].index(moment.unit)
        return ("time", instant, moment.tz is not None if is_loose else moment.utcoffset())
    if isinstance(value, timedelta | np.timedelta64):
        return ("span", pd.Timedelta(value))
    if isinstance(value, np.generic):
        value = value.item()
    if is_loose and isinstance(value, float | Decimal) and abs(value) < 2**53:
        return float(value) if Decimal(str(float(value))) == value else value
    return (type(value), value) if isinstance(value, bool | time | pd.Period) else value


def columns_of(frame, has_index):
    unnamed = frame.index.set_names([None] * frame.index.nlevels)
    levels = [unnamed.get_level_values(at) for at in range(frame.index.nlevels if has_index else 0)]
    return [*levels, *(column for _, column in frame.items())]


def rows_of(frame, has_index, is_loose):
    return [plain(row, is_loose) for row in zip(*columns_of(frame, has_index), strict=True)]


def types_of(frame, has_index):
    """pandas itself overlooks the order of unordered categories."""

    def described(dtype):
        if isinstance(dtype, pd.CategoricalDtype):
            return (dtype.ordered, dtype.categories.dtype, plain(list(dtype.categories), False))
        return str(dtype) if isinstance(dtype, pd.DatetimeTZDtype) else dtype

    return [described(each.dtype) for each in columns_of(frame, has_index)]


def is_blank(frame):
    """An unnamed index of no objects is how pandas begins an empty frame, and is not stored."""
    return len(frame) == 0 and frame.index.names == [None] and frame.index.dtype == object


class Case:
    def __init__(self, seed, store):
        self.rng = rng = random.Random(seed)
        self.symbol, self.lib = f"s{seed}", store.library(rng.choice(["packed", "plain", "dynamic"]))
        self.kinds = [column_kind(rng) for _ in range(rng.randint(1, 3))]
        self.index = index_kind(rng)
        self.labels, are_ordinary = labels(rng, len(self.kinds))
        self.is_ordinary = are_ordinary and all(each.is_ordinary for each in [*self.kinds, self.index] if each)
        self.is_filtered = not self.index and rng.random() < 0.4
        self.is_loose = False
        self.story = [self.lib.name, self.index and self.index.name, self.labels, [each.name for each in self.kinds]]
        #: The frames that the symbol has taken, and where each of its rows lies in their concatenation.
        self.frames, self.places = [], []
        self.keys = []

    def frame(self, keys, kinds):
        frame = pd.DataFrame({at: kind.make(len(keys)) for at, kind in enumerate(kinds)})
        frame.columns = self.labels
        if self.index:
            frame.index = self.index.make(keys)
        elif self.is_filtered:
            frame.index = pd.Index(sorted(self.rng.sample(range(1, 40), len(keys))), "int64")
        return frame

    def other_than(self, kind):
        """Often one that is near enough to be taken."""
        others = [column_kind(self.rng) for _ in range(self.rng.choice([1, 12, 12]))]
        return max(others, key=lambda each: SequenceMatcher(None, each.name[:30], kind.name[:30]).ratio())

    def change(self, verb):
        rng, first = self.rng, max(self.keys, default=-1) + 1
        kinds = [self.other_than(kind) if verb != "write" and rng.random() < 0.2 else kind for kind in self.kinds]
        keys = list(range(first, first + rng.choice([0, 1, 1, 2, 3, 5, 8])))
        if verb == "upsert":
            keys = sorted(rng.sample(self.keys, min(len(self.keys), 2))) + keys[:2]
        frame, is_same = self.frame(keys, kinds), kinds == self.kinds
        shuffled = frame if not self.keys else frame.iloc[:, rng.sample(range(len(kinds)), len(kinds))]
        self.story += [verb, [each.name for each in kinds], frame.to_numpy(object).tolist(), keys]
        before = len(self.frames) and self.lib.list_versions(self.symbol)[0].version
        try:
            getattr(self.lib, verb)(self.symbol, shuffled)
        except firndb.FirnError as error:
            assert error.code in ("E_SCHEMA", "E_UNSORTED", "E_INVALID_ARGUMENT"), error
            assert not (self.is_ordinary and is_same and not self.is_loose), f"refused: {error}"
            if self.frames:
                assert self.lib.list_versions(self.symbol)[0].version == before
            else:
                assert self.symbol not in self.lib.list_symbols()
            return False
        self.is_loose |= not is_same
        self.is_ordinary &= not (verb == "write" and is_blank(frame))
        start = sum(map(len, self.frames))
        places = dict(zip(self.keys, self.places, strict=True)) | {key: start + at for at, key in enumerate(keys)}
        self.frames, self.keys, self.places = [*self.frames, frame], list(places), list(places.values())
        return True

    def check(self):
        back, first = self.lib.read_pandas(self.symbol), self.frames[0]
        # The numbers of filtered rows are kept only if the first frame had some.
        has_index = bool(self.index) or (self.is_filtered and len(first) > 0)
        is_loose = self.is_loose or (len(self.frames) > 1 and not self.is_ordinary)
        given = [row for frame in self.frames for row in rows_of(frame, has_index, is_loose)]
        assert back.index.names == first.index.names and back.columns.names == first.columns.names, "names"
        assert plain(list(back.columns), False) == plain(list(first.columns), False), "labels"
        assert rows_of(back, has_index, is_loose) == [given[at] for at in self.places], "values"
        if not has_index:
            assert list(back.index) == list(range(len(back))), "numbers"
        # A dynamic library stores no column of nulls, so categories go with the last value that an upsert replaces.
        if self.lib.name == "dynamic" and len(back) < sum(map(len, self.frames)) and back.isna().all().any():
            return
        if not self.is_loose:
            is_typed = has_index and not is_blank(first)
            assert types_of(back, is_typed) == types_of(first, is_typed), "types"
        if self.is_ordinary and not self.is_loose:
            self.check_against_pandas(back, has_index)

    def check_against_pandas(self, back, has_index):
        """Its own comparison cannot look into lists, and is strict about the kind of a null among objects."""
        typed = [at for at, dtype in enumerate(back.dtypes) if dtype != np.dtype(object)]
        with warnings.catch_warnings(action="ignore"):
            whole = pd.concat([each for each in self.frames if len(each)] or self.frames, ignore_index=not has_index)
        expected = whole.iloc[self.places, typed]
        assert_frame_equal(back.iloc[:, typed], expected, check_exact=True, check_freq=False, check_index_type=False)

    def run(self):
        if not self.change("write"):
            return
        self.check()
        for _ in range(self.rng.randint(0, 3)):
            if self.change(self.rng.choice(["append", "upsert"]) if self.index and self.keys else "append"):
                self.check()


@pytest.fixture(scope="module")
def store():
    with firndb.open("memory:") as store:
        store.create_library("packed", encoding="packed")
        store.create_library("plain", encoding="plain", rows_per_segment=4)
        store.create_library("dynamic", dynamic_schema=True)
        yield store


@pytest.mark.parametrize("seed", SEEDS, ids="seed {}".format)
def test_a_random_frame_comes_back_equal_or_is_refused(store, seed):
    case = Case(seed, store)
    try:
        case.run()
    except Exception as error:
        error.add_note(f"Seed {seed}: {case.story!a}")
        raise
