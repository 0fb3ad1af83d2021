"""Filters and computed columns, as in `(col("price") * col("size") > 1e6) & col("venue").is_in(names)`."""

import re
from collections.abc import Hashable, Iterable
from typing import NoReturn

import pyarrow as pa

from .client.wire import Tagged
from .errors import invalid
from .frames.labels import name_of
from .times import literal, plain

REGEX_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s"}


class Term(Tagged):
    """The name of the engine's method that makes it, and that method's subject and arguments."""

    # NumPy's numbers leave `2.0 * col("a")` to this class.
    __array_ufunc__ = None

    def __init__(self, name: str, *of: object) -> None:
        super().__init__("term", name=name, of=of)
        self._name, self._of = name, of

    def __bool__(self) -> NoReturn:
        raise invalid(
            "Join filters with &, | and ~, each in parentheses, and not with `and`, `or`, `not` or a < x < b."
        )

    def __repr__(self) -> str:
        return f"{self._name}({', '.join(map(repr, self._of))})"


class Filter(Term):
    """As in SQL, a comparison with null is unknown, and so is its negation. A row is kept only if the whole is true."""

    def __and__(self, other: "Filter | str") -> "Filter":
        return self._joined("and", other)

    def __or__(self, other: "Filter | str") -> "Filter":
        return self._joined("or", other)

    def __invert__(self) -> "Filter":
        return Filter("not", self)

    def _joined(self, name: str, other: "Filter | str") -> "Filter":
        """A chain of one operator stays flat, so that a long one is not a deep one."""
        return Filter(name, *(self._of if self._name == name else [self]), other)


class Expression(Term):
    """A value for each row. With integers and decimals alone it is exact, and with a float it is a float64."""

    def __eq__(self, other: object) -> Filter:  # type: ignore[override]
        return Filter("eq", self, _operand(other))

    def __ne__(self, other: object) -> Filter:  # type: ignore[override]
        return Filter("ne", self, _operand(other))

    def __lt__(self, other: object) -> Filter:
        return Filter("lt", self, _operand(other))

    def __le__(self, other: object) -> Filter:
        return Filter("le", self, _operand(other))

    def __gt__(self, other: object) -> Filter:
        return Filter("gt", self, _operand(other))

    def __ge__(self, other: object) -> Filter:
        return Filter("ge", self, _operand(other))

    def between(self, least: object, most: object) -> Filter:
        """Both ends are included."""
        return Filter("between", self, _operand(least), _operand(most))

    def is_in(self, values: Iterable[object]) -> Filter:
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise invalid(f"is_in takes a list, such as [{values!r}].")
        return Filter("isIn", self, [literal(each.as_py() if isinstance(each, pa.Scalar) else each) for each in values])

    def is_null(self) -> Filter:
        """NaN in a frame is stored as null."""
        return Filter("isNull", self)

    def is_not_null(self) -> Filter:
        return Filter("isNotNull", self)

    def matches(self, pattern: str | re.Pattern[str]) -> Filter:
        """Text in which a regular expression finds a match. It has JavaScript's syntax."""
        if not isinstance(pattern, re.Pattern):
            return Filter("matches", self, pattern)
        if pattern.flags & re.VERBOSE:
            raise invalid("matches takes no pattern with re.VERBOSE.")
        return Filter("matches", self, pattern.pattern, "".join(v for k, v in REGEX_FLAGS.items() if pattern.flags & k))

    def __add__(self, other: "Expression | float") -> "Expression":
        return Expression("add", self, _operand(other))

    def __sub__(self, other: "Expression | float") -> "Expression":
        return Expression("sub", self, _operand(other))

    def __mul__(self, other: "Expression | float") -> "Expression":
        return Expression("mul", self, _operand(other))

    def __truediv__(self, other: "Expression | float") -> "Expression":
        return Expression("div", self, _operand(other))

    def __radd__(self, other: float) -> "Expression":
        return lit(other) + self

    def __rsub__(self, other: float) -> "Expression":
        return lit(other) - self

    def __rmul__(self, other: float) -> "Expression":
        return lit(other) * self

    def __rtruediv__(self, other: float) -> "Expression":
        return lit(other) / self

    def __neg__(self) -> "Expression":
        return Expression("neg", self)

    def __abs__(self) -> "Expression":
        return Expression("abs", self)

    def __and__(self, other: object) -> NoReturn:
        raise invalid('Put each comparison in parentheses, as in (col("a") > 1) & (col("flag") == True).')

    __rand__ = __or__ = __ror__ = __and__


def col(name: Hashable) -> Expression:
    """Starts a filter or an expression."""
    return Expression("col", name_of(name))


def lit(number: float) -> Expression:
    return Expression("lit", plain(number))


def _operand(value: object) -> object:
    return value if isinstance(value, Expression) else literal(value)
