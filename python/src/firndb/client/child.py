"""The engine's process. One thread writes to it and one reads from it, so no Ctrl-C can cut a message in two."""

import atexit
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from queue import SimpleQueue
from typing import TypeAlias, cast

import pyarrow as pa

from ..errors import FirnError
from .wire import Attachment, Json

ENGINE = Path(__file__).parents[1] / "engine" / "service.js"
#: With V8's own small first limit, a large call spends a fifth of its time in full collections. The heap still grows
#: only as it is used.
NODE_FLAGS = ["--expose-gc", "--initial-old-space-size=128"]
HOW_TO_GET = (
    "Firn needs Node 20.19 or later as `node` on the PATH. Install it from https://nodejs.org, "
    "or with `conda install -c conda-forge nodejs`."
)
#: The most that Linux allows any user by default.
PIPE_BYTES = 2**20


@dataclass(frozen=True)
class Message:
    json: dict[str, Json]
    attachments: list[pa.Buffer]


#: Takes each message about one request, or None if the process has ended before the reply.
Listener: TypeAlias = Callable[[Message | None], object]


class Child:
    def __init__(self) -> None:
        node = shutil.which("node")
        if node is None:
            raise FirnError("E_UNSUPPORTED_STORE", HOW_TO_GET)
        self._environment = dict(os.environ)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own, it does not get the terminal's Ctrl-C. It ends when its input is closed.
        self._process = subprocess.Popen(
            [node, *NODE_FLAGS, ENGINE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            start_new_session=True,
        )
        self._input, self._output = cast(FileIO, self._process.stdin), cast(FileIO, self._process.stdout)
        self._outbox: SimpleQueue[Attachment | None] = SimpleQueue()
        self._listeners: dict[int, Listener] = {}
        self._ids = itertools.count()
        self._lock = threading.RLock()
        self._has_spoken = False
        self.is_open = True
        self._threads = [
            threading.Thread(target=work, name="firndb", daemon=True) for work in (self._write, self._read)
        ]
        for thread in self._threads:
            thread.start()

    def new_id(self) -> int:
        return next(self._ids)

    def request(self, request: dict[str, Json], attachments: Sequence[Attachment], listener: Listener) -> None:
        frame = _frame(request, attachments)
        if self.is_open:
            with self._lock:
                if self.is_open:
                    self._listeners[cast(int, request["id"])] = listener
                    return self._outbox.put(frame)
        listener(None)

    def tell(self, message: dict[str, Json], attachments: Sequence[Attachment] = ()) -> None:
        """It takes no lock, so a finalizer may call it."""
        if self.is_open:
            self._outbox.put(_frame(message, attachments))

    def share_environment(self) -> None:
        """So credentials that are set after the start count too."""
        if (environment := dict(os.environ)) != self._environment:
            self._environment = environment
            self.tell({"environment": {**environment}})

    def ending(self) -> FirnError:
        """Why a request got no reply."""
        # One that never started may have closed its pipe, and not yet have ended.
        status = self._process.returncode if self._has_spoken else self._process.wait()
        if status is None:
            return FirnError("E_ABORTED", "The engine that held this transaction, writer or stream is gone.")
        with self._lock:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 1000, 0))
            said = self._log.read().decode(errors="replace").strip()
        if self._has_spoken or status < 0:
            return FirnError("E_INTERNAL", f"Firn's engine ended with status {status}. {said}".strip())
        return FirnError("E_UNSUPPORTED_STORE", f"Firn's engine did not start. {HOW_TO_GET} Node said: {said}")

    def close(self) -> None:
        self.is_open = False
        self._outbox.put(None)

    def wait(self) -> None:
        for thread in self._threads:
            thread.join(5)
        self._log.close()

    def disown(self) -> None:
        """In a fork. Its copy of the pipe would keep the engine alive after the parent's death."""
        self.is_open = False
        self._input.close()
        self._output.close()

    def _write(self) -> None:
        with suppress(OSError), self._input:
            while (frame := self._outbox.get()) is not None:
                for piece in frame:
                    rest = memoryview(piece)
                    while rest:
                        rest = rest[self._input.write(rest) :]
                # The pieces may be a large table's own memory.
                del frame, piece, rest

    def _read(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    self._deliver(self._next_message())
        finally:
            # After a failure of this thread, the engine must not be left waiting to write.
            self._output.close()
            self.close()
            self._process.wait()
            with self._lock:
                listeners, self._listeners = self._listeners, {}
            for listener in listeners.values():
                listener(None)

    def _next_message(self) -> Message:
        length = int.from_bytes(self._filled(4), "little")
        message = json.loads(self._filled(length).to_pybytes())
        self._has_spoken = True
        return Message(message, [self._filled(size) for size in message["sizes"]])

    def _filled(self, size: int) -> pa.Buffer:
        buffer = pa.allocate_buffer(size)
        rest = memoryview(buffer)
        while rest:
            if not (count := self._output.readinto(rest)):
                raise EOFError
            rest = rest[count:]
        return buffer

    def _deliver(self, message: Message) -> None:
        with self._lock:
            if "idle" in message.json:
                return None if self._listeners else self.close()
            number, is_reply = cast(int, message.json["id"]), "warnings" in message.json
            listener = self._listeners.pop(number, None) if is_reply else self._listeners.get(number)
        if listener:
            listener(message)


def _frame(message: dict[str, Json], attachments: Sequence[Attachment]) -> Attachment:
    sizes = [sum(map(len, pieces)) for pieces in attachments]
    text = json.dumps({**message, "sizes": sizes}, separators=(",", ":")).encode()
    pieces = [len(text).to_bytes(4, "little") + text, *itertools.chain(*attachments)]
    return [b"".join(pieces)] if sum(sizes) < PIPE_BYTES else pieces


_starting = threading.RLock()
_child: Child | None = None
#: A fork keeps its parent's, whose process it must not wait for.
_inherited: list[Child] = []


def running() -> Child:
    """This process's child, which is started if there is none."""
    global _child
    with _starting:
        if _child is None or not _child.is_open:
            _child = Child()
        return _child


def release(store_key: str) -> None:
    if _child:
        _child.tell({"release": store_key})


def _after_fork() -> None:
    global _child, _starting
    if _child:
        _child.disown()
        _inherited.append(_child)
    _child, _starting = None, threading.RLock()


@atexit.register
def _end() -> None:
    if _child:
        _child.close()
        _child.wait()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _starting.acquire(), after_in_parent=lambda: _starting.release(), after_in_child=_after_fork
    )
