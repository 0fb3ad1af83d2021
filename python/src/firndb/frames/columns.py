"""One column of a frame as an Arrow array."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, time
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import misfit
from .from_arrow import NULL_DTYPES, TEXT_IS_OBJECTS, is_text, to_series
from .notes import MASKED

#: What pandas calls the objects of a column that Arrow keeps exactly, if they are all of that kind.
EXACT_KINDS = {"boolean", "bytes", "decimal", "empty", "floating", "integer"}
DECIMAL_DIGITS = 38
CONVERSION_ERRORS = (pa.ArrowException, TypeError, ValueError, OverflowError, RecursionError)


def to_array(name: str, values: "pd.Series | pd.Index", *, may_be_untyped: bool) -> tuple[pa.Array, str | None]:
    """With the `dtype` of its note. NaN and NaT say nothing of a type, so a column of them alone is untyped."""
    try:
        if isinstance(values.dtype, pd.CategoricalDtype):
            return _categorical(name, values.array)
        array = _objects(name, values.to_numpy()) if values.dtype == object else pa.array(values, from_pandas=True)
    except CONVERSION_ERRORS as error:
        raise misfit(f"Arrow cannot hold the column {name}: {'; '.join(map(str, error.args))}") from None
    if may_be_untyped and array.null_count == len(array) and str(values.dtype) in NULL_DTYPES:
        return pa.nulls(len(array)), str(values.dtype)
    return array, _dtype_of(values.dtype, array.type)


def _dtype_of(dtype: object, kind: pa.DataType) -> str | None:
    if isinstance(dtype, pd.ArrowDtype):
        return "arrow"
    if isinstance(dtype, pd.StringDtype):
        return f"string[{dtype.storage}]" if dtype.na_value is pd.NA else None
    if str(dtype) in MASKED.values():
        return "masked"
    is_usual = pa.types.is_null(kind) or (is_text(kind) and TEXT_IS_OBJECTS)
    return "object" if str(dtype) == "object" and not is_usual else None


def _categorical(name: str, values: pd.Categorical) -> tuple[pa.Array, str | None]:
    inner = values.categories.dtype
    if isinstance(inner, pd.IntervalDtype | pd.PeriodDtype | pd.DatetimeTZDtype):
        advice = f"Make them text with .cat.rename_categories(str), or use .astype({str(inner)!r})."
        raise misfit(f"Arrow cannot give back the categories of {name!r}, which are {inner}. {advice}")
    entries, dtype = to_array(name, values.categories, may_be_untyped=False)
    entries = entries.combine_chunks() if isinstance(entries, pa.ChunkedArray) else entries
    if entries.type.num_fields or isinstance(entries.type, pa.BaseExtensionType):
        raise misfit(
            f"Arrow cannot give back the categories of {name!r}. Make them text with .cat.rename_categories(str)."
        )
    codes = pa.array(values.codes, mask=values.codes < 0)
    array = pa.DictionaryArray.from_arrays(codes, entries, ordered=bool(values.ordered), safe=False)
    return array, "arrow categories" if dtype == "arrow" else dtype


def _objects(name: str, values: pd.Series) -> pa.Array:
    # Arrow takes the type from the first text, and fails on what does not fit.
    inferred = "string" if len(values) > 0 and isinstance(values[0], str) else pd.api.types.infer_dtype(values)
    if inferred != "string" and inferred not in EXACT_KINDS:
        _check_numpy_times(name, values)
    array = pa.array(values, from_pandas=True)
    kind = array.type
    if is_text(kind):
        return array
    if pa.types.is_decimal128(kind):
        array = array.cast(pa.decimal128(DECIMAL_DIGITS, kind.scale))
    is_long = inferred == "floating" and np.longdouble in set(map(type, values))
    if (inferred in EXACT_KINDS and not is_long) or _are_arrays_alike(values):
        return array
    if pa.types.is_timestamp(kind) and any(getattr(each, "nanosecond", 0) > 0 for each in values if each is not pd.NaT):
        array = pa.array(values, pa.timestamp("ns", kind.tz), from_pandas=True)
    if pa.types.is_duration(kind) and any(getattr(each, "nanoseconds", 0) > 0 for each in values if each is not pd.NaT):
        array = pa.array(values, pa.duration("ns"), from_pandas=True)
    back = to_series(pa.chunked_array(array if isinstance(array, pa.ChunkedArray) else [array]), "object", True)
    for row, (given, stored) in enumerate(zip(values, back, strict=True)):
        if not _same(given, stored):
            advice = "Convert it with pd.to_datetime, with utc=True for several zones." * pa.types.is_temporal(kind)
            problem = f"{given!r:.100} at row {row} would come back as {stored!r:.100}"
            raise misfit(f"{name!r} mixes values that no one type holds: {problem}. {advice}".strip())
    return array


def _check_numpy_times(name: str, values: Iterable[object]) -> None:
    """pyarrow crashes the process if NumPy's times share a place with others of NumPy's values."""
    kinds: set[str] = set()
    items: list[object] = []
    fields: defaultdict[object, list[object]] = defaultdict(list)
    for each in values:
        if isinstance(each, np.generic):
            kinds.add(each.dtype.kind)
        elif isinstance(each, np.ndarray) and each.dtype != object:
            items.append(np.zeros((), each.dtype)[()])
        elif isinstance(each, list | tuple | set | np.ndarray):
            items.extend(each)
        elif isinstance(each, dict):
            for key, item in each.items():
                fields[key].append(item)
    if "M" in kinds and len(kinds) > 1:
        raise misfit(f"{name!r} mixes values that no one type holds: NumPy's times, and others.")
    for inner in filter(None, [items, *fields.values()]):
        _check_numpy_times(name, inner)


def _are_arrays_alike(values: pd.Series) -> bool:
    """As embeddings are, whose many numbers would take long to compare."""
    kinds = {each.dtype if type(each) is np.ndarray else None for each in values if each is not None}
    return len(kinds) == 1 and all(kind is not None and kind.kind in "biuf" for kind in kinds)


def _same(given: object, stored: object) -> bool:
    if isinstance(given, list | tuple | np.ndarray):
        return isinstance(stored, list | np.ndarray) and len(given) == len(stored) and all(map(_same, given, stored))
    if isinstance(given, dict):
        is_alike = isinstance(stored, dict) and given.keys() == stored.keys()
        return is_alike and isinstance(stored, dict) and all(_same(item, stored[key]) for key, item in given.items())
    if isinstance(stored, list | np.ndarray | dict):
        return False
    if pd.isna(given) is True or pd.isna(stored):
        return pd.isna(given) is True and bool(pd.isna(stored))
    if isinstance(given, datetime | time):
        return isinstance(stored, datetime | time) and given.utcoffset() == stored.utcoffset() and given == stored
    is_flag = [isinstance(each, bool | np.bool_) for each in (given, stored)]
    is_number = [isinstance(each, Real) and not isinstance(each, np.timedelta64) for each in (given, stored)]
    if all(is_number):
        # NumPy would round an integer to compare it with a float.
        given, stored = (each.item() if isinstance(each, np.generic) else each for each in (given, stored))
    return is_flag[0] == is_flag[1] and (is_flag[0] or is_number[0] == is_number[1]) and bool(given == stored)
