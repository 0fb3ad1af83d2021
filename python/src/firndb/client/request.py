"""One call of the engine, from its request to its reply."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from queue import SimpleQueue
from typing import TypeAlias, cast

from ..errors import Failure, FirnError, error_of, invalid
from . import child
from .child import Listener, Message
from .targets import Address, Held
from .wire import Json, Outgoing, decode

Target: TypeAlias = Address | Held | None

PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Request:
    """It is sent at once. `result` waits for the reply, and meanwhile runs the functions that the engine calls."""

    def __init__(
        self,
        on: Target,
        call: str,
        args: Sequence[object] = (),
        options: Mapping[str, object] | None = None,
        *,
        changes: bool = False,
        listener: Listener | None = None,
    ) -> None:
        sent = dict(options or {})
        self._on, self._changes, self._outgoing = on, changes, Outgoing()
        self._report = cast(Callable[[object], object] | None, sent.pop("onProgress", None))
        target = on.json() if isinstance(on, Address) else on and on.number
        request = {"call": call, "on": target, "args": args, "options": sent}
        flags = {"confirms": changes and not isinstance(on, Held), "wantsProgress": self._report is not None}
        try:
            self._json = cast(dict[str, Json], self._outgoing.encode({**request, **flags}))
        except RecursionError:
            raise invalid("An argument is nested too deeply. Does it contain itself?") from None
        self._inbox: SimpleQueue[Message | None] = SimpleQueue()
        self._listener = listener or self._inbox.put
        #: Whether the engine may have acted on it.
        self._has_begun = isinstance(on, Held)
        self._is_over = False
        #: What the last of the caller's functions has raised.
        self._raised: Exception | None = None
        self._send()

    def result(self) -> object:
        """Ctrl-C cancels the call, and waits until it has stopped. A second one does not wait."""
        try:
            return self.wait()
        except BaseException as error:
            if not self._is_over:
                self._cancel(error)
            raise

    def wait(self) -> object:
        """After a Ctrl-C, the call goes on, and this can be called again."""
        is_repeated = False
        while True:
            message = self._inbox.get()
            if message is None and not (self._has_begun or is_repeated):
                is_repeated = True
                self._send()
            elif message is None or "warnings" in message.json:
                return self._outcome(message)
            else:
                self._handle(message)

    def _outcome(self, reply: Message | None) -> object:
        self._is_over = True
        if self._raised and (reply is None or cast(Failure, reply.json.get("failure", {})).get("isClients")):
            raise self._raised
        return outcome_of(self._engine, self._on, reply, may_have_changed=self._changes and self._has_begun)

    def _send(self) -> None:
        on = self._on
        self._engine = on.engine if isinstance(on, Held) else child.running()
        if on is None or (isinstance(on, Address) and not on.within):
            self._engine.share_environment()
        self._json["id"] = self._engine.new_id()
        self._engine.request(self._json, self._outgoing.attachments, self._listener)

    def _handle(self, message: Message) -> None:
        json = message.json
        if "begun" in json:
            self._has_begun = True
        elif "progress" in json and self._report:
            try:
                self._report(json["progress"])
            except Exception as error:
                warn(f"on_progress raised {error!r}, which was ignored.")
        elif "ask" in json:
            self._has_begun, self._raised, answer = True, None, Outgoing()
            function = self._outgoing.functions[cast(int, json["function"])]
            try:
                value = answer.encode(function(cast(list[object], _decoded(self._engine, self._on, message, "args"))))
            except Exception as error:
                self._raised = error
                return self._engine.tell({"answer": json["ask"], "failed": True})
            self._engine.tell({"answer": json["ask"], "value": value}, answer.attachments)

    def _cancel(self, cause: BaseException) -> None:
        self._engine.tell({"cancel": self._json["id"]})
        while (message := self._inbox.get()) and "warnings" not in message.json:
            pass
        if self._changes:
            try:
                self._outcome(message)
                cause.add_note("The call had already made its change.")
            except Exception as error:
                cause.add_note(str(error))


def outcome_of(engine: child.Child, on: Target, reply: Message | None, *, may_have_changed: bool) -> object:
    """A reply's value, or its failure."""
    if reply is None:
        ending = engine.ending()
        if may_have_changed:
            raise FirnError("E_COMMIT_UNKNOWN", f"The change may or may not have been made. {ending.message}")
        raise ending
    for warning in cast(list[str], reply.json["warnings"]):
        warn(warning)
    if "failure" in reply.json:
        raise error_of(cast(Failure, reply.json["failure"]))
    return _decoded(engine, on, reply, "value")


def _decoded(engine: child.Child, on: Target, message: Message, key: str) -> object:
    return decode(message.json[key], message.attachments, lambda number: Held(engine, number, on))


def call(
    on: Target,
    name: str,
    args: Sequence[object] = (),
    options: Mapping[str, object] | None = None,
    *,
    changes: bool = False,
) -> object:
    return Request(on, name, args, options, changes=changes).result()


def warn(text: str) -> None:
    """It points at the user's line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, stacklevel=level)
