import atexit
import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from concurrent.futures import wait as wait_for
from typing import Self, cast

from . import options as o
from .arguments import sent
from .client.child import Message
from .client.request import Request, Target, call, outcome_of
from .client.targets import Held
from .errors import invalid
from .frames.fit import Shape
from .frames.to_arrow import Data
from .loads import ask_shape, load_of
from .results import Commit, built


class Appended(Future[Commit]):
    """It notes whether anyone has asked how it ended."""

    is_heard = False

    def result(self, timeout: float | None = None) -> Commit:
        self.exception(timeout)
        return super().result(timeout)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        error = super().exception(timeout)
        self.is_heard = True
        return error


class Writer:
    """Gathers small appends to any symbols, and commits each symbol once for each flush. Close it when you are done."""

    def __init__(self, library: Target, options: Mapping[str, object]) -> None:
        self._library, self._options = library, sent(options, o.Writer)
        self._given = {name: options.get(name) for name in ("index", "schema")}
        #: An engine's writer gives every new symbol the same index, so there is one for each.
        self._writers: dict[object, Held] = {}
        self._symbols: dict[str, tuple[Shape | None, Held]] = {}
        self._unsettled: set[Appended] = set()
        self._failed: list[Appended] = []
        self._lock = threading.Lock()
        self._pid = os.getpid()
        self._writer_for(self._options.get("index"))
        _open.add(self)

    def append(self, symbol: str, data: Data, *, once: tuple[str, int] | None = None) -> Future[Commit]:
        """Takes a copy of the rows. It waits only while the buffer is full. The future ends once they are stored."""
        if self not in _open:
            raise invalid("The writer is closed.")
        with self._lock:
            known = self._symbols.get(symbol)
            stored = known[0] if known and known[0] else ask_shape(self._library, symbol)()
            load = load_of("append", symbol, data, {**self._given, "once": once}, stored)
            writer = known[1] if known else self._writer_for(load.options.get("index", self._options.get("index")))
            self._symbols[symbol] = (stored, writer)
        appended = Appended()
        appended.set_running_or_notify_cancel()
        self._unsettled.add(appended)

        def settle(reply: Message | None) -> None:
            try:
                appended.set_result(built(Commit, outcome_of(writer.engine, writer, reply, may_have_changed=True)))
            except Exception as error:
                self._failed.append(appended)
                appended.set_exception(error)
            self._unsettled.discard(appended)

        wanted = {name: value for name, value in load.options.items() if name == "once"}
        Request(writer, "append", [symbol, load.data], wanted, listener=settle)
        call(writer, "ready")
        return appended

    def flush(self) -> None:
        """Commits all earlier appends now. It raises the first of their failures that nobody has asked for."""
        self._end("flush")

    def close(self) -> None:
        """Refuses further appends, and flushes."""
        if self in _open:
            _open.discard(self)
            try:
                self._end("close")
            finally:
                for writer in self._writers.values():
                    writer.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _writer_for(self, index: object) -> Held:
        if index not in self._writers:
            options = self._options if index is None else {**self._options, "index": index}
            self._writers[index] = cast(Held, call(self._library, "writer", [], options))
        return self._writers[index]

    def _end(self, name: str) -> None:
        earlier = self._unsettled.copy()
        for request in [Request(writer, name, changes=True) for writer in list(self._writers.values())]:
            request.result()
        wait_for(earlier)
        failed, self._failed = self._failed, []
        for appended in failed:
            if not appended.is_heard:
                appended.result()


#: A writer that nobody closes is closed at exit, so that its rows are stored and its failures are shown.
_open: set[Writer] = set()


@atexit.register
def _close_all() -> None:
    for writer in [each for each in _open if each._pid == os.getpid()]:
        writer.close()
