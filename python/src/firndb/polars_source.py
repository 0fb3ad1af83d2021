"""A version as a frame of Polars, at once or lazily."""

import json
from collections.abc import Iterator
from functools import reduce
from typing import cast

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source

from . import pushdown
from .client.wire import Json
from .filters import Filter
from .parts import Version
from .pushdown import MIRRORED, OPPOSITES, Comparison

COMPARISONS: dict[str, Comparison] = {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtEq": "le", "Gt": "gt", "GtEq": "ge"}


def to_polars(table: pa.Table) -> pl.DataFrame:
    return cast(pl.DataFrame, pl.from_arrow(table, rechunk=False))


def scan(version: Version) -> pl.LazyFrame:
    def frames(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        wanted = version.schema.names if columns is None else columns
        tested = [] if predicate is None else predicate.meta.root_names()
        # A table without columns has no length.
        needed = list(dict.fromkeys([*wanted, *tested])) or version.schema.names[:1]
        # Polars' limit counts the rows before its predicate.
        pushed = None if predicate is None or limit is not None else filter_of(predicate, version.schema)
        part = {} if limit is None else {"rows": {"end": limit}}
        for table in version.scan(needed, [] if pushed is None else [pushed], part):
            frame = to_polars(table)
            yield (frame if predicate is None else frame.filter(predicate)).select(wanted or needed)

    return register_io_source(frames, schema=to_polars(version.schema.empty_table()).schema)


def filter_of(predicate: pl.Expr, schema: pa.Schema, *, is_negated: bool = False) -> Filter | None:
    """Polars shows the kind of an expression only in its serialized form. A kind that is not known here passes all."""
    inputs = predicate.meta.pop()[::-1]
    match _node_of(predicate):
        case {"BinaryExpr": {"op": "And" | "LogicalAnd" | "Or" | "LogicalOr" as op}}:
            parts = [filter_of(each, schema, is_negated=is_negated) for each in inputs]
            return _joined(parts, needs_all=str(op).endswith("And") != is_negated)
        case {"Function": {"function": {"Boolean": "Not"}}}:
            return filter_of(inputs[0], schema, is_negated=not is_negated)
        case {"BinaryExpr": {"op": str(op)}} if op in COMPARISONS:
            how = OPPOSITES[COMPARISONS[op]] if is_negated else COMPARISONS[op]
            left, right = inputs
            as_given = _compared(schema, left, how, right)
            return _compared(schema, right, MIRRORED[how], left) if as_given is None else as_given
        case {"Function": {"function": {"Boolean": {"IsBetween": _}}}} if not is_negated:
            subject, low, high = inputs
            return _joined(
                [_compared(schema, subject, "ge", low), _compared(schema, subject, "le", high)], needs_all=True
            )
        case {"Function": {"function": {"Boolean": "IsNull" | "IsNotNull" as test}}} if field := _field(
            schema, inputs[0]
        ):
            return pushdown.nulls(field, are_wanted=(test == "IsNull") != is_negated)
        case {"Function": {"function": {"Boolean": {"IsIn": _}}}} if not is_negated:
            field, values = _field(schema, inputs[0]), _value(inputs[1])
            return pushdown.among(field, values) if field is not None and isinstance(values, list) else None
        case {"Column": str()}:
            return pushdown.compared(_field(schema, predicate), "eq", not is_negated)
    return None


def _node_of(expression: pl.Expr) -> Json:
    try:
        return cast(Json, json.loads(expression.meta.serialize(format="json")))
    except pl.exceptions.PolarsError:
        # It holds a function of Python's.
        return None


def _joined(parts: list[Filter | None], *, needs_all: bool) -> Filter | None:
    known = [each for each in parts if each is not None]
    if not known or (len(known) < len(parts) and not needs_all):
        return None
    return reduce(Filter.__and__ if needs_all else Filter.__or__, known)


def _compared(schema: pa.Schema, subject: pl.Expr, how: Comparison, other: pl.Expr) -> Filter | None:
    field = _field(schema, subject)
    return None if field is None else pushdown.compared(field, how, _value(other))


def _field(schema: pa.Schema, expression: pl.Expr) -> pa.Field | None:
    return schema.field(expression.meta.output_name()) if expression.meta.is_column() else None


def _value(expression: pl.Expr) -> object:
    """None unless it is one constant."""
    if expression.meta.root_names():
        return None
    values = pl.select(expression).to_arrow().column(0).to_pylist()
    return values[0] if len(values) == 1 else None
