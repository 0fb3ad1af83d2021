from collections.abc import Callable, Mapping, Sequence
from typing import Concatenate, Generic, ParamSpec, TypeVar

from .client.request import call
from .client.targets import Address
from .frames.to_arrow import Data
from .library import Library
from .loads import Verb, load_of
from .results import Commit

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _Declared(Library):
    """The engine's typed symbol knows its own name, columns and index."""

    def _load(self, verb: Verb, symbol: str, data: Data, options: Mapping[str, object]) -> Commit:
        load = load_of(verb, symbol, data, options, None)
        return self._commit(verb, symbol, [load.data], load.options)

    def _change(self, name: str, symbol: str, args: Sequence[object], options: Mapping[str, object]) -> object:
        return super()._change(name, symbol, args, {key: value for key, value in options.items() if key != "index"})


class _Bound(Generic[Arguments, Result]):
    """A library's call, without its first argument."""

    def __init__(self, method: Callable[Concatenate[Library, str, Arguments], Result]) -> None:
        self._method = method

    def __get__(self, symbol: "Symbol", _: type) -> Callable[Arguments, Result]:
        def bound(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
            return self._method(symbol._library, symbol.name, *args, **options)

        bound.__doc__ = self._method.__doc__
        return bound


class Symbol:
    """A symbol that must have some columns, from `Library.symbol`. Its calls are the library's, without the name."""

    def __init__(self, address: Address, name: str, index: str | None) -> None:
        self._library, self.name, self.index = _Declared(address), name, index
        call(address, "open", [name])

    def __repr__(self) -> str:
        return f"<firndb.Symbol {self.name!r}>"

    read = _Bound(Library.read)
    read_pandas = _Bound(Library.read_pandas)
    read_polars = _Bound(Library.read_polars)
    head = _Bound(Library.head)
    tail = _Bound(Library.tail)
    scan = _Bound(Library.scan)
    aggregate = _Bound(Library.aggregate)
    diff = _Bound(Library.diff)
    revisions = _Bound(Library.revisions)
    blame = _Bound(Library.blame)
    read_metadata = _Bound(Library.read_metadata)
    describe = _Bound(Library.describe)
    exists = _Bound(Library.has_symbol)
    list_versions = _Bound(Library.list_versions)
    watch = _Bound(Library.watch)
    write = _Bound(Library.write)
    append = _Bound(Library.append)
    update = _Bound(Library.update)
    upsert = _Bound(Library.upsert)
    stage = _Bound(Library.stage)
    finalize = _Bound(Library.finalize)
    delete_range = _Bound(Library.delete_range)
    delete_where = _Bound(Library.delete_where)
    set_rules = _Bound(Library.set_rules)
    write_metadata = _Bound(Library.write_metadata)
    restore = _Bound(Library.restore)
    delete_symbol = _Bound(Library.delete_symbol)
    delete_versions = _Bound(Library.delete_versions)
    prune_previous = _Bound(Library.prune_previous)
