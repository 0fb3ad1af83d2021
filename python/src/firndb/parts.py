"""One version, which the tasks of another engine read in parts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self, cast

import pyarrow as pa

from . import options as o
from .arguments import sent
from .client.request import call
from .client.stream import Stream
from .client.targets import Address
from .errors import FirnError
from .filters import Filter
from .results import built


@dataclass(frozen=True)
class Segment:
    first_row: int
    rows: int
    #: Values of the index, in its own unit.
    first: int
    last: int


@dataclass(frozen=True)
class Version:
    """It is small, since every task is sent one."""

    address: Address
    symbol: str
    number: int
    #: The user's, as the engine takes them.
    options: dict[str, object]
    #: Of the columns that the user has chosen.
    schema: pa.Schema
    index: str | None
    #: Of the whole version. An erase changes that, and with it the position of every later row.
    rows: int

    @classmethod
    def of(cls, address: Address, symbol: str, given: Mapping[str, object]) -> Self:
        """A wrong option fails here, and not in a task."""
        options = sent(given, o.Subset)
        found = cast(dict[str, object], call(address, "head", [symbol, 0], options))
        # A snapshot may hold a version that has been deleted.
        if "snapshot" not in (as_of if isinstance(as_of := options.get("asOf"), dict) else {}):
            options["asOf"] = found["version"]
        schema = cast(pa.Table, found["table"]).schema
        whole = cast(dict[str, int], call(address, "describe", [symbol], {"asOf": options["asOf"]}))
        index = cast(str | None, found["index"])
        return cls(address, symbol, cast(int, found["version"]), options, schema, index, whole["rows"])

    def between(self, start: int, end: int) -> dict[str, object]:
        """The part that has the rows at these positions."""
        return {"stored": {"start": start, "end": end, "of": self.rows}}

    def layout(self) -> tuple[list[Segment], list[str]]:
        """The segments in the user's range, and the columns that have a null in them."""
        asked = {name: self.options[name] for name in ("asOf", "range") if name in self.options}
        found = self._checked(call(self.address, "parts", [self.symbol], asked))
        return built(list[Segment], found["segments"]), cast(list[str], found["nullable"])

    def read(self, columns: Sequence[str], part: Mapping[str, object]) -> pa.Table:
        """`part` has further options of the engine's. Its range lies within the user's."""
        options = {**self.options, "columns": columns, **part}
        return self._checked(call(self.address, "read", [self.symbol], options))["table"]

    def scan(self, columns: Sequence[str], filters: Sequence[Filter], part: Mapping[str, object]) -> Iterator[pa.Table]:
        """It gives just these columns. The filters are added to the user's."""
        options = {**self.options, "columns": columns, **part, "reuse": True}
        if filters:
            where = cast(Filter | str | None, self.options.get("where"))
            joined = reduce(Filter.__and__, filters)
            options["where"] = joined if where is None else joined & where
        if self.options["asOf"] != self.number:
            self.read([], {"rows": {"end": 0}})
        for table in Stream(call(self.address, "scan", [self.symbol], options)):
            yield cast(pa.Table, table).select(columns)

    def _checked(self, reply: object) -> dict[str, object]:
        found = cast(dict[str, object], reply)
        if found["version"] != self.number:
            raise FirnError("E_NO_SUCH_VERSION", f"The snapshot no longer pins version {self.number}.")
        return found


def grouped(segments: Sequence[Segment], rows: int) -> list[Segment]:
    """The first segment of each part of about that many rows."""
    firsts = list(segments[:1])
    for segment in segments:
        if segment.first_row - firsts[-1].first_row >= rows:
            firsts.append(segment)
    return firsts
