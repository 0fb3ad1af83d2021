"""Runs the `firn` command. Every change goes through it, so that the commit protocol exists only once."""

import json
import os
import re
import shlex
import shutil
import subprocess
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias, TypedDict, cast

import pyarrow as pa

from .errors import FirnError, invalid
from .line import Line
from .table import Json
from .times import Time, as_text

Flags: TypeAlias = Mapping[str, str | int | bool | list[str] | None]

BATCH_ROWS = 100_000
#: These may be too long for a command line.
THROUGH_FILES = ("metadata", "ids")
HOW_TO_GET = (
    "Writing needs the `firn` command, which is not on the PATH. With Node 20.19 or later, run `npm pack` in Firn's "
    "repository, and then `npm install --global` with the file that it makes. Or set FIRN_COMMAND, as in "
    "FIRN_COMMAND='node /opt/firn/dist/firn.js'."
)


@dataclass(frozen=True)
class Commit:
    symbol: str
    version: int
    #: Of the whole version.
    rows: int
    #: False if nothing changed, as when `once` skips a repeat.
    applied: bool


class CommitOptions(TypedDict, total=False):
    message: str | None
    metadata: Json
    known_at: Time | None
    if_version: int | None
    once: tuple[str, int] | None
    prune_previous: bool


def commit_flags(options: CommitOptions) -> Flags:
    for name in options.keys() - CommitOptions.__annotations__.keys():
        raise invalid(f"There is no option {name!r}. A commit takes {', '.join(CommitOptions.__annotations__)}.")
    known_at, once = options.get("known_at"), options.get("once")
    return {
        "message": options.get("message"),
        "metadata": json_text(options["metadata"]) if "metadata" in options else None,
        "known-at": None if known_at is None else as_text(known_at),
        "if-version": options.get("if_version"),
        "once": once and f"{once[0]}:{once[1]}",
        "prune": options.get("prune_previous"),
    }


def json_text(value: Json) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise invalid(f"The metadata must be JSON: {error}.") from None


def commit_in(reply: Mapping[str, object]) -> Commit:
    return Commit(str(reply["symbol"]), cast(int, reply["version"]), cast(int, reply["rows"]), bool(reply["applied"]))


def run(line: Line, verb: str, words: Sequence[str], flags: Flags, table: pa.Table | None = None) -> dict[str, object]:
    """Gives what the command prints as JSON. A flag with a list is repeated."""
    place = {"store": line.storage.url, "app": line.application, "library": line.library, "branch": line.branch}
    rows: Flags = {} if table is None else {"format": "arrow", "allow-empty": True}
    left_out = ("FIRN_BRANCH", "FIRN_CACHE", "FIRN_DEBUG")
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    with TemporaryDirectory() as folder:
        given = [*_spelled({**place, **rows, **flags, "json": True}, Path(folder)), "--", *words]
        arguments = [*_program(), *verb.split(), *given, *([] if table is None else ["-"])]
        try:
            done = subprocess.run(arguments, input=_bytes_of(table), capture_output=True, env=environment, check=False)
        except (OSError, ValueError) as error:
            raise invalid(f"The `firn` command could not be started: {error}") from None
    said = done.stderr.decode(errors="replace")
    if done.returncode != 0:
        raise _failure(said, done.returncode)
    for warning in re.findall("(?m)^firn: (.*)", said):
        warnings.warn(warning, stacklevel=4)
    return cast(dict[str, object], json.loads(done.stdout))


def _program() -> list[str]:
    first, *rest = shlex.split(os.getenv("FIRN_COMMAND") or "firn", posix=os.name == "posix")
    found = shutil.which(first)
    # A batch file would have Windows' shell interpret the names and messages that it is given.
    if not found or found.lower().endswith((".cmd", ".bat")):
        raise FirnError("E_UNSUPPORTED_STORE", HOW_TO_GET)
    return [found, *rest]


def _spelled(flags: Flags, folder: Path) -> list[str]:
    spelled = []
    for name, given in flags.items():
        for value in given if isinstance(given, list) else [given]:
            if name in THROUGH_FILES and isinstance(value, str):
                (folder / name).write_text(value, "utf-8")
                spelled.append(f"--{name}=@{folder / name}")
            elif value is not None and value is not False:
                spelled.append(f"--{name}" if value is True else f"--{name}={value}")
    return spelled


def _bytes_of(table: pa.Table | None) -> memoryview:
    """An Arrow file, and not a stream: if this process dies halfway, a stream could pass for a whole one."""
    sink = pa.BufferOutputStream()
    if table is not None:
        with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(unify_dictionaries=True)) as writer:
            writer.write_table(table, BATCH_ROWS)
    return memoryview(sink.getvalue())


def _failure(said: str, status: int) -> FirnError:
    if found := re.search(r"(?m)^firn: (.*) \((E_[A-Z_]+)\)$", said):
        return FirnError(found[2], _in_our_terms(found[1]))
    if found := re.search("(?m)^error: (.*)", said):
        return invalid(_in_our_terms(re.sub(r"^option '(\S+) .*?' is invalid", r"\1 is invalid", found[1])))
    problem = f"The `firn` command ended with status {status}, so its change may or may not have been made."
    return FirnError("E_COMMIT_UNKNOWN", f"{problem} {said.strip()[-500:]}".strip())


def _in_our_terms(message: str) -> str:
    """The command speaks of files and flags."""
    message = re.sub(
        r"The file seems .* --reverse is for\.", "The newest rows seem to come first: reverse them.", message
    )
    flags = "index|sort|on|create|partial|metadata|if-version|known-at|once|dynamic-schema"
    message = re.sub(rf"--({flags})\b", lambda found: f"`{found[1].replace('-', '_')}`", message)
    return message.replace("standard input", "the data")
