from collections.abc import Mapping, Sequence
from typing import Unpack

from . import options as o
from .arguments import sent
from .client.request import Target, call
from .editor import Editor
from .errors import FirnError
from .frames.to_arrow import Data
from .loads import Batch, Verb, loads_of


class Transaction(Editor[None]):
    """The argument of a transaction's function. Its calls mean what the library's do, and its reads see its changes.

    A change that fails takes the transaction with it, even if the function catches the error.
    """

    def __init__(self, on: Target, library: Target) -> None:
        super().__init__(on)
        self._library = library
        self._changed: set[str] = set()
        #: That of a change which never reached the engine.
        self._failure: FirnError | None = None

    def write_batch(self, batch: Batch, **shared: Unpack[o.Write]) -> None:
        self._load_each("write", batch, shared)

    def append_batch(self, batch: Batch, **shared: Unpack[o.Write]) -> None:
        self._load_each("append", batch, shared)

    def update_batch(self, batch: Batch, **shared: Unpack[o.Update]) -> None:
        self._load_each("update", batch, shared)

    def upsert_batch(self, batch: Batch, **shared: Unpack[o.Upsert]) -> None:
        self._load_each("upsert", batch, shared)

    def _load_each(self, verb: Verb, batch: Batch, shared: Mapping[str, object]) -> None:
        requests = []
        for load in loads_of(verb, batch, {**shared, "on_progress": None}, self._shaped_by):
            if isinstance(load, FirnError):
                self._failure = load
                raise load
            requests.append({"symbol": load.symbol, "data": load.data, **load.options})
        self._changed |= {str(each["symbol"]) for each in requests}
        call(self._on, f"{verb}Batch", [requests], sent({"on_progress": shared.get("on_progress")}, o.Long))

    def _load(self, verb: Verb, symbol: str, data: Data, options: Mapping[str, object]) -> None:
        try:
            super()._load(verb, symbol, data, options)
        except FirnError as error:
            self._failure = error
            raise

    def _change(self, name: str, symbol: str, args: Sequence[object], options: Mapping[str, object]) -> object:
        self._changed.add(str(symbol))
        return call(self._on, name, [symbol, *args], options)

    def _shaped_by(self, symbol: str) -> Target:
        """To ask the transaction would count as a read, and make it run again for every other writer of the symbol."""
        return self._on if str(symbol) in self._changed else self._library

    def _made(self, reply: object) -> None:
        return None
