"""Brings a library over from ArcticDB, through its public API. The target alone records how far a run has come."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
from arcticdb.version_store.library import Library as Source

from .client.wire import Json
from .errors import FirnError
from .frames.to_arrow import IndexName, converted
from .library import Library
from .options import Commit as CommitOptions
from .results import Commit

ROUNDING = timedelta(milliseconds=1)
MESSAGE = "ArcticDB version "
#: These are about the data. Any other failure ends the run, which can then be repeated.
REFUSALS = ("E_SCHEMA", "E_LIMIT", "E_INVALID_ARGUMENT", "E_NO_SUCH_VERSION")


@dataclass(frozen=True)
class Original:
    """One of ArcticDB's versions. One that has been deleted lives on in its snapshots."""

    number: int
    time: datetime
    is_deleted: bool
    snapshots: list[str]


class Import:
    def __init__(self, source: Source, target: Library) -> None:
        self.source, self.target = source, target
        #: What did not come over as it was.
        self.losses: list[str] = []
        self.originals: dict[str, list[Original]] = {}
        for (symbol, number), info in sorted(source.list_versions().items(), key=lambda item: tuple(item[0])):
            self.originals.setdefault(symbol, []).append(Original(number, info.date, info.deleted, info.snapshots))
        #: For each symbol, Firn's number for each of ArcticDB's.
        self.numbers: dict[str, dict[int, int]] = {symbol: {} for symbol in self.originals}

    def run(self) -> Iterator[str]:
        """Gives a line for each symbol and each snapshot, once it is there."""
        present = self.target.list_snapshots()
        for symbol, originals in self.originals.items():
            # Only a snapshot has a version that has been deleted.
            for name in {name for each in originals if each.is_deleted for name in each.snapshots if name in present}:
                self._note_pin(symbol, name)
        for symbol in self.originals:
            self._bring_versions(symbol)
            if self.numbers[symbol]:
                yield f"{symbol!r}: " + ", ".join(
                    f"{old} -> {new}" for old, new in sorted(self.numbers[symbol].items())
                )
        for name, metadata in sorted(self.source.list_snapshots().items()):
            if self._bring_snapshot(name, metadata, is_present=name in present):
                yield f"snapshot {name!r}"
        self._note_leftovers(present)
        # Last, since a snapshot can pin only a version that is still live.
        for symbol, originals in self.originals.items():
            doomed = {self.numbers[symbol].get(each.number) for each in originals if each.is_deleted}
            live = [
                each.version for each in (self.target.list_versions(symbol) if doomed else []) if each.version in doomed
            ]
            if live:
                self.target.delete_versions(symbol, live)

    def _note_pin(self, symbol: str, snapshot: str) -> None:
        try:
            pin = self.target.describe(symbol, snapshot=snapshot)
            self._note(symbol, pin.message, pin.version)
        except FirnError as error:
            if error.code != "E_NO_SUCH_SYMBOL":
                raise

    def _pins(self, snapshot: str) -> dict[str, object]:
        symbols = self.target.list_symbols(snapshot=snapshot)
        found = self.target._batch(symbols, {"snapshot": snapshot, "rows": range(0), "columns": []})
        for failure in [each for each in found if isinstance(each, FirnError)]:
            raise failure
        return {str(each["symbol"]): each["version"] for each in found if not isinstance(each, FirnError)}

    def _note_leftovers(self, snapshots: list[str]) -> None:
        """What ArcticDB has deleted since an earlier run may exist nowhere else now, so it is only reported."""
        for symbol in self.target.list_symbols():
            numbers = {f"{MESSAGE}{each.number}" for each in self.originals.get(symbol, [])}
            for each in reversed(self.target.list_versions(symbol)):
                first = (each.message or "").split("\n")[0]
                if first.startswith(MESSAGE) and first not in numbers:
                    self.losses.append(f"{symbol!r}: {first} is gone there, but stays here as version {each.version}")
        for name in sorted(set(snapshots) - set(self.source.list_snapshots())):
            self.losses.append(f"the snapshot {name!r} is not in ArcticDB, but stays here")

    def _note(self, symbol: str, message: str | None, version: int) -> bool:
        """A version's message has its number in ArcticDB, and then a line for each of its losses."""
        first, *losses = (message or "").split("\n")
        found = re.fullmatch(rf"{MESSAGE}(\d+)", first)
        if found and symbol in self.numbers:
            self.numbers[symbol][int(found[1])] = version
            self.losses += [loss for loss in losses if loss not in self.losses]
        return bool(found)

    def _bring_versions(self, symbol: str) -> None:
        live = self.target.list_versions(symbol)
        are_ours = [self._note(symbol, each.message, each.version) for each in live]
        known_at = {each.version: each.known_at for each in live}
        for original in self.originals[symbol]:
            # A library that was made again in ArcticDB uses the same numbers for other rows.
            if known_at.get(self.numbers[symbol].get(original.number, -1), original.time) <= original.time - ROUNDING:
                self.numbers[symbol], are_ours = {}, [False]
        done = max(self.numbers[symbol], default=-1)
        latest, previous = live[0].version if live else None, None
        for original in self.originals[symbol]:
            subject = f"{symbol!r}, version {original.number}"
            if original.number in self.numbers[symbol]:
                continue
            try:
                known = len(self.losses)
                frame, metadata = self._read(symbol, original, subject)
                if original.number < done or not all(are_ours):
                    raise FirnError("E_SCHEMA", "the symbol has other versions in Firn already")
                table, index, changes = _table_of(frame)
                self.losses += [f"{subject}: {change}" for change in changes]
                message = "\n".join([f"{MESSAGE}{original.number}", *self.losses[known:]])
                if previous is None and latest is not None:
                    previous = self.target.read(symbol, as_of=latest)
                options = CommitOptions(message=message, metadata=metadata, known_at=original.time, if_version=latest)
                latest = _store(self.target, symbol, previous, table, index, options).version
                self.numbers[symbol][original.number], previous = latest, table
            except FirnError as error:
                if error.code not in REFUSALS:
                    raise
                self.losses.append(f"{subject} is left out: {error.message}")

    def _read(self, symbol: str, original: Original, subject: str) -> tuple[pd.DataFrame, Json]:
        as_of = original.snapshots[0] if original.is_deleted else original.number
        # Asked first, since reading a pickle runs whatever code it names.
        if self.source.get_description(symbol, as_of=as_of).row_count is None:
            raise FirnError("E_SCHEMA", "it is a pickle")
        item = self.source.read(symbol, as_of=as_of, output_format="pandas")
        if isinstance(item.data, pd.Series):
            self.losses.append(f"{subject} is a Series, and has become a table of one column")
        elif not isinstance(item.data, pd.DataFrame):
            raise FirnError("E_SCHEMA", f"it is no table, but of the type {type(item.data).__name__}")
        return pd.DataFrame(item.data), self._json(item.metadata, subject)

    def _bring_snapshot(self, name: str, metadata: object, *, is_present: bool) -> bool:
        subject = f"the snapshot {name!r}"
        members = [
            (symbol, each)
            for symbol, originals in self.originals.items()
            for each in originals
            if name in each.snapshots
        ]
        found = {symbol: self.numbers[symbol].get(each.number) for symbol, each in members}
        pins = {symbol: version for symbol, version in found.items() if version is not None}
        self.losses += [f"{subject} lacks {symbol!r}" for symbol in found.keys() - pins.keys()]
        try:
            if not pins:
                raise FirnError("E_SCHEMA", "it pins nothing that has come over")
            if not is_present:
                self.target.create_snapshot(name, symbols=pins, versions=pins, metadata=self._json(metadata, subject))
            elif self._pins(name) != pins:
                raise FirnError("E_SCHEMA", "Firn has another of that name")
        except FirnError as error:
            if error.code not in REFUSALS:
                raise
            self.losses.append(f"{subject} is left out: {error.message}")
            return False
        return True

    def _json(self, value: object, subject: str) -> Json:
        if isinstance(value, np.number | np.bool_ | np.ndarray):
            value = value.tolist()
        if isinstance(value, list | tuple):
            return [self._json(item, subject) for item in value]
        if isinstance(value, dict):
            return {self._text(key, subject): self._json(item, subject) for key, item in value.items()}
        if value is None or (isinstance(value, int | float) and abs(value) < 2**53 and math.isfinite(value)):
            return value
        return self._text(value, subject)

    def _text(self, value: object, subject: str) -> str:
        loss = f"in the metadata of {subject}, each {type(value).__name__} that JSON cannot hold has become text"
        if not isinstance(value, str) and loss not in self.losses:
            self.losses.append(loss)
        return value.isoformat() if isinstance(value, date) else str(value)


def _table_of(frame: pd.DataFrame) -> tuple[pa.Table, IndexName, list[str]]:
    """With what has changed. An index that is not sorted stays a plain column, which pandas still gets as its index."""
    first = frame.index.set_names([None] * frame.index.nlevels).get_level_values(0)
    rows = converted(frame, None if first.is_monotonic_increasing and not first.hasnans else False, None)
    changes = []
    for name, values in frame.items():
        if values.dtype == object and any(each is not None for each in values[values.isna()]):
            changes.append(f"NaN in the text of {name!r} has become None")
    return rows.rows, rows.index or False, changes


def _store(
    target: Library, symbol: str, old: pa.Table | None, new: pa.Table, index: IndexName, options: CommitOptions
) -> Commit:
    """Stores only the rows in which the two tables differ, where an append or an update can."""
    if old is None or not old.schema.equals(new.schema, check_metadata=True) or _stored_index(target, symbol) != index:
        return target.write(symbol, new, index=index, **options)
    head = _common_rows(old, new, at_end=False)
    if head == len(old):
        commit = target.append(symbol, new[head:], **options)
    elif index:
        tail = _common_rows(old[head:], new[head:], at_end=True)
        changed = pd.concat(
            each[index][head : len(each) - tail].to_pandas() for each in (old, new) if len(each) > head + tail
        )
        keys, start, end = new[index].to_pandas(), changed.min(), changed.max()
        rows = new[int(keys.searchsorted(start)) : int(keys.searchsorted(end, "right"))]
        commit = target.update(symbol, rows, start=start, end=end, **options)
    else:
        return target.write(symbol, new, index=index, **options)
    return commit if commit.applied else target.write(symbol, new, index=index, **options)


def _stored_index(target: Library, symbol: str) -> IndexName:
    return target.describe(symbol).index or False


def _common_rows(one: pa.Table, other: pa.Table, *, at_end: bool) -> int:
    """How many rows they share at their start, or at their end. It halves the rows that are in doubt."""
    one, other = _by_bits(one), _by_bits(other)
    same, most = 0, min(len(one), len(other))
    while same < most:
        count = (most - same + 1) // 2
        first, second = (each.slice(len(each) - same - count if at_end else same, count) for each in (one, other))
        same, most = (same + count, most) if first.equals(second) else (same, same + count - 1)
    return same


def _by_bits(table: pa.Table) -> pa.Table:
    """As floats, 0 and -0 are equal."""
    for at, field in enumerate(table.schema):
        if pa.types.is_floating(field.type):
            kind = f"int{field.type.bit_width}"
            table = table.set_column(
                at, field.name, pa.chunked_array([each.view(kind) for each in table[at].chunks], kind)
            )
    return table
