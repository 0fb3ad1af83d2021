"""Failures, in Python's words."""

import re
from typing import NotRequired, TypedDict


class FirnError(Exception):
    """Every failure of Firn's own. `code` is the one that the TypeScript library gives, such as "E_NO_SUCH_SYMBOL"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


def invalid(message: str) -> FirnError:
    return FirnError("E_INVALID_ARGUMENT", message)


def misfit(message: str) -> FirnError:
    return FirnError("E_SCHEMA", message)


class Hint(TypedDict):
    kind: str
    name: NotRequired[str]


class Part(TypedDict):
    text: str
    hint: NotRequired[Hint]


class Failure(TypedDict):
    code: str
    parts: list[Part]
    isClients: bool


#: The options and calls whose words here are not just their names in snake case.
TERMS = {
    "range.from": "`start`",
    "range.to": "`end`",
    "range.before": "`before`",
    "from": "`start`",
    "to": "`end`",
    "asOf.knownAt": "`known_at`",
    "asOf.snapshot": "`snapshot`",
    "numberBound": "Give a number.",
    "timeBound": 'That is no time: give a datetime, a date, or ISO 8601 text such as "2024-03-01T09:30".',
    "packed": "`packed=True`",
    "mapped": "`mapped=True`",
    "toPlain": 'For files that they can read, pass encoding="plain" to create_library or set_library_options, '
    "and to compact, which converts the latest versions.",
    "createLibrary": "Pass create=True to make it.",
    "upgrade": "Have someone who may write its config call upgrade.",
}


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def error_of(failure: Failure) -> FirnError:
    return FirnError(failure["code"], "".join(map(_worded, failure["parts"])))


def _worded(part: Part) -> str:
    name = part["hint"].get("name") if "hint" in part else None
    return part["text"] if name is None else TERMS.get(name) or part["text"].replace(name, snake_case(name))
