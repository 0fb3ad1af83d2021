"""The calls that change one symbol, which a library and a transaction both have."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar, Unpack

import pyarrow as pa

from . import options as o
from .arguments import as_json, check_names, listed, moment_among, rules_of, sent
from .client.request import Target, call
from .client.wire import Types
from .errors import invalid
from .filters import Filter
from .frames.fit import Shape
from .frames.labels import name_of
from .frames.to_arrow import Data
from .loads import OPTIONS, Verb, ask_shape, key_beside_row_numbers, load_of, needs_shape
from .reader import Reader
from .results import Rules

#: A `Commit`, or in a transaction None.
Made = TypeVar("Made")


class Editor(Reader, Generic[Made]):
    def write(self, symbol: str, data: Data, **options: Unpack[o.Write]) -> Made:
        """Makes a version that holds exactly these rows."""
        return self._load("write", symbol, data, options)

    def append(self, symbol: str, data: Data, **options: Unpack[o.Write]) -> Made:
        """Adds rows at the end. It makes the symbol if that is missing."""
        return self._load("append", symbol, data, options)

    def update(self, symbol: str, data: Data, **options: Unpack[o.Update]) -> Made:
        """Replaces the rows from `start` to `end`, which by default are the data's first and last index values."""
        return self._load("update", symbol, data, options)

    def upsert(self, symbol: str, data: Data, **options: Unpack[o.Upsert]) -> Made:
        """Replaces the rows that match on the key, or else on the whole index and `on`, and inserts the others."""
        return self._load("upsert", symbol, data, options)

    def delete_range(self, symbol: str, **options: Unpack[o.DeleteRange]) -> Made:
        """Makes a version without the rows from `start` to `end`. It needs at least one of them."""
        wanted = sent(options, o.DeleteRange)
        return self._commit("deleteRange", symbol, [wanted.pop("range", {})], wanted)

    def delete_where(self, symbol: str, where: Filter | str, **options: Unpack[o.Commit]) -> Made:
        """Makes a version without the rows that pass a filter, if there are any."""
        return self._commit("deleteWhere", symbol, [where], sent(options, o.Commit))

    def alter(
        self,
        symbol: str,
        *,
        add: "Mapping[str, pa.DataType | str] | None" = None,
        rename: Mapping[Hashable, str] | None = None,
        drop: Iterable[Hashable] = (),
        widen: "Mapping[str, pa.DataType | str] | None" = None,
        **options: Unpack[o.Commit],
    ) -> Made:
        """Makes a version with other columns. It writes no rows."""
        changes = {
            "add": types_of(add or {}),
            "rename": {name_of(old): new for old, new in (rename or {}).items()},
            "drop": [name_of(label) for label in listed("drop", drop)],
            "widen": types_of(widen or {}),
        }
        return self._commit("alter", symbol, [changes], sent(options, o.Commit))

    def set_rules(self, symbol: str, rules: Rules | None, **options: Unpack[o.Commit]) -> Made:
        """Makes a version with these rules in the place of its own. It checks the stored rows."""
        wanted = None if rules is None else rules_of(rules)
        if wanted and wanted.get("key") and (stored := self._shape_of(symbol)) and stored.has_row_numbers:
            raise key_beside_row_numbers()
        return self._commit("setRules", symbol, [wanted], sent(options, o.Commit))

    def write_metadata(self, symbol: str, metadata: object, **options: Unpack[o.Conditions]) -> Made:
        """Makes a version with the same rows and this metadata."""
        return self._commit("writeMetadata", symbol, [as_json(metadata)], sent(options, o.Conditions))

    def restore(self, symbol: str, as_of: int | o.Moment | None = None, **options: Unpack[o.Restore]) -> Made:
        """Makes a version with the rows of an older one, which `as_of` or `snapshot` chooses."""
        wanted = sent(options, o.Restore)
        return self._commit("restore", symbol, [needed_moment(as_of, wanted.pop("snapshot", None))], wanted)

    def finalize(self, symbol: str, **options: Unpack[o.Finalize]) -> Made:
        """Makes one version of the staged chunks."""
        return self._commit("finalize", symbol, [], sent(options, o.Finalize))

    def delete_symbol(self, symbol: str, **options: Unpack[o.Message]) -> None:
        """Deletes every version. Snapshots keep theirs."""
        self._change("deleteSymbol", symbol, [], sent(options, o.Message))

    def delete_versions(self, symbol: str, versions: Iterable[int], **options: Unpack[o.Message]) -> None:
        self._change("deleteVersions", symbol, [listed("versions", versions)], sent(options, o.Message))

    def prune_previous(self, symbol: str, **options: Unpack[o.Message]) -> None:
        """Deletes every version but the latest."""
        self._change("prunePrevious", symbol, [], sent(options, o.Message))

    def delete_staged(self, symbol: str, **options: Unpack[o.Staged]) -> None:
        """Discards the symbol's staged chunks, or those of one job or with some ids."""
        self._change("deleteStaged", symbol, [], sent(options, o.Staged))

    def _load(self, verb: Verb, symbol: str, data: Data, options: Mapping[str, object]) -> Made:
        check_names(options, OPTIONS[verb])
        stored = self._shape_of(symbol) if needs_shape(verb, data, options) else None
        load = load_of(verb, symbol, data, options, stored, may_stream=True)
        return self._commit(verb, symbol, [load.data], load.options)

    def _commit(self, name: str, symbol: str, args: Sequence[object], options: Mapping[str, object]) -> Made:
        return self._made(self._change(name, symbol, args, options))

    def _change(self, name: str, symbol: str, args: Sequence[object], options: Mapping[str, object]) -> object:
        return call(self._on, name, [symbol, *args], options, changes=True)

    def _shape_of(self, symbol: str) -> Shape | None:
        return ask_shape(self._shaped_by(symbol), symbol)()

    def _shaped_by(self, symbol: str) -> Target:
        """Where to ask which columns a symbol has."""
        return self._on

    def _made(self, reply: object) -> Made:
        raise NotImplementedError


def types_of(columns: object) -> Types:
    try:
        return Types(pa.schema(columns))
    except (TypeError, ValueError) as error:
        raise invalid(f'Columns are given with their Arrow types, as in {{"close": pa.float64()}}: {error}') from None


def needed_moment(as_of: object, snapshot: object) -> object:
    if as_of is None and snapshot is None:
        raise invalid("Give `as_of` or `snapshot`.")
    return moment_among({"as_of": as_of, "snapshot": snapshot})
