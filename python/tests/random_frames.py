"""Seeded columns, indexes and labels of every kind that pandas has."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

UNITS = ["s", "ms", "us", "ns"]
ZONES = [None, None, "UTC", "America/New_York", "Asia/Kolkata", timezone(timedelta(hours=-3, minutes=-30))]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TEXT = pd.Series([""]).dtype
TEXTS = ["", "a", "b", "é", "nan", "None", "1", "2024-01-02", "a\0b", "😀", " x ", "long" * 20]
FLOATS = [0.0, -0.0, 1.0, 2.0, 0.1, -1.5, 1e30, 2.0**53, 2.0**63, 5e-324, np.inf, -np.inf]
MOMENT = datetime(2024, 11, 3, 1, 30)
SCALARS = [
    np.longdouble(1) / 3,
    *[True, False, 0, 1, -7, 2**53 + 1, 2**63, 2**70, 0.5, 1.0, np.float32(0.1), np.int8(3), np.uint64(2**63 + 1), 1j],
    *["a", "1", "\ud800", b"a", b"\xff", Decimal("1.5"), Decimal("1E+3"), Decimal("NaN"), Decimal("Infinity")],
    *[MOMENT, MOMENT.date(), MOMENT.time(), MOMENT.replace(tzinfo=UTC), datetime(1, 1, 1), time(1, tzinfo=UTC)],
    *[MOMENT.replace(tzinfo=ZoneInfo("America/New_York"), fold=fold) for fold in (0, 1)],
    *[pd.Timestamp(10**18 + 1, tz=zone) for zone in (None, "UTC", "Asia/Tokyo")],
    *[np.datetime64(1, "ns"), np.datetime64("2024-01-02"), np.timedelta64(1, "ns"), timedelta(1), pd.Timedelta(1)],
    *[pd.Period("2024-01"), pd.Interval(0, 1), pd.DateOffset(months=1), uuid.UUID(int=1), None, np.nan, pd.NaT, pd.NA],
]
NESTED = [
    *[[], [1], [0.5], [2**53 + 1, None], ["a"], [[1], []], (1, 2), {1}, [np.nan], [True], [MOMENT], [Decimal("1.5")]],
    *[
        {},
        {"a": 1},
        {"a": 0.5},
        {"b": "x"},
        {"a": None},
        {1: 2},
        {"a": [1]},
        {"a": 2**53 + 1},
        [{"a": 2**53 + 1}, None],
    ],
    *[np.array([1, 2]), np.array([0.5, np.nan], "float32"), np.array([[1]]), np.array(["a"]), np.array([1], "M8[ns]")],
]


@dataclass(frozen=True)
class Kind:
    name: str
    #: Gives that many values.
    make: Callable[[int], pd.Series]
    #: Frames of it must be taken, and can be appended to one another.
    is_ordinary: bool = True


def integer(rng, name):
    limits = np.iinfo(name)
    return rng.choice([limits.min, limits.max, rng.randint(limits.min, limits.max), *range(6)])


def ticks(rng, unit):
    """From 1906 to 2096."""
    per_second = 1000 ** UNITS.index(unit)
    return rng.randint(-2 * 10**9, 4 * 10**9) * per_second + rng.choice([0, rng.randrange(per_second)])


def times(counts, unit, zone):
    naive = pd.DatetimeIndex(np.array(counts, f"M8[{unit}]"))
    return naive.tz_localize("UTC").tz_convert(zone) if zone else naive


def decimal(rng, scale):
    return Decimal(rng.randint(-(10 ** rng.randint(1, 12)), 10 ** rng.randint(1, 12))).scaleb(-scale)


def objects(values):
    return pd.Series(np.fromiter(values, object, len(values)), dtype=object)


def column_kind(rng):
    unit, zone, whole = rng.choice(UNITS), rng.choice(ZONES), rng.choice(INTEGERS)
    real, closed = rng.choice(["float32", "float64"]), rng.choice(["left", "right", "both", "neither"])
    frequency, text = rng.choice(["D", "M", "Q-NOV", "W", "h", "2D"]), rng.choice(["python", "pyarrow"])
    pool = rng.sample(rng.choice([SCALARS, SCALARS, NESTED, SCALARS + NESTED]), rng.randint(1, 3))

    def drawn(rows, draw):
        gaps = rng.choice([0, 0, 0, 0.3, 0.3, 1])
        return [None if rng.random() < gaps else draw() for _ in range(rows)]

    def typed(dtype, draw):
        return Kind(str(dtype), lambda rows: pd.Series(drawn(rows, draw), dtype=dtype))

    def boxed(name, draw, is_ordinary=True):
        return Kind(f"objects: {name}", lambda rows: objects(drawn(rows, draw)), is_ordinary)

    def arrow(kind, draw):
        return Kind(
            f"arrow: {kind}", lambda rows: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(drawn(rows, draw), kind)))
        )

    def built(name, make, draw, is_ordinary=True):
        return Kind(name, lambda rows: pd.Series(make(drawn(rows, draw))), is_ordinary)

    def categorical(categories, is_ordinary=True):
        dtype = pd.CategoricalDtype(categories, ordered=rng.random() < 0.3)

        def make(codes):
            return pd.Categorical.from_codes([-1 if code is None else code for code in codes], dtype=dtype)

        return built(repr(dtype), make, lambda: rng.randrange(len(categories)), is_ordinary)

    def intervals(lefts):
        return pd.arrays.IntervalArray.from_arrays(lefts, lefts + (lefts - lefts) * 2, closed)

    def some(draw):
        return lambda: [draw() for _ in range(rng.randint(1, 3))]

    word, flag, small = lambda: rng.choice(TEXTS), lambda: rng.random() < 0.5, lambda: rng.randint(-5, 500)
    number, count, tick = lambda: rng.choice(FLOATS), lambda: integer(rng, whole), lambda: ticks(rng, unit)
    day = lambda: date.fromordinal(rng.choice([1, 3652059, rng.randint(700000, 750000)]))  # noqa: E731
    moment = lambda: times([tick()], unit, zone)[0]  # noqa: E731
    return rng.choice(
        [
            lambda: Kind(whole, lambda rows: pd.Series([count() for _ in range(rows)], dtype=whole)),
            lambda: Kind("bool", lambda rows: pd.Series([flag() for _ in range(rows)], dtype=bool)),
            lambda: typed(real, number),
            lambda: typed("float64", lambda: float(small())),
            lambda: typed("float16", small),
            lambda: built(f"masked {whole}", lambda v: pd.array(v, whole.title().replace("Ui", "UI")), count),
            lambda: typed(real.title(), number),
            lambda: typed("boolean", flag),
            lambda: typed(TEXT, word),
            lambda: typed(pd.StringDtype(text), word),
            lambda: built(f"times in {unit}, {zone}", lambda v: times(v, unit, zone), tick),
            lambda: built(f"spans in {unit}", lambda v: np.array(v, f"m8[{unit}]"), tick),
            lambda: typed(pd.PeriodDtype(frequency), lambda: pd.Period(ordinal=small(), freq=frequency)),
            lambda: Kind("intervals", lambda rows: pd.Series(intervals(np.array([small() for _ in range(rows)], int)))),
            lambda: built("intervals of floats", lambda v: intervals(np.array(v, float)), small),
            lambda: built("intervals of times", lambda v: intervals(times(v, unit, zone)), tick, False),
            lambda: built("sparse", lambda v: pd.arrays.SparseArray(np.array(v, float)), small, False),
            lambda: built("complex", lambda v: np.array(v, complex), small, False),
            lambda: categorical(rng.sample(TEXTS[:8], 4)),
            lambda: categorical(pd.Index(rng.sample(range(200), rng.choice([3, 150])), whole.replace("8", "16"))),
            lambda: categorical(rng.choice([[0.5, -1.0], [True, False], times([2, 1], unit, None), [b"b", b"a"]])),
            lambda: categorical(rng.choice(ODD_CATEGORIES), False),
            lambda: boxed("text", word),
            lambda: boxed("bytes", lambda: rng.randbytes(rng.randint(0, 3))),
            lambda: boxed("flags", flag),
            lambda: boxed("integers", lambda: integer(rng, "int64")),
            lambda: boxed("floats", number),
            lambda: boxed("decimals", lambda: decimal(rng, rng.randint(0, 6))),
            lambda: boxed("dates", day),
            lambda: boxed("clocks", lambda: time(rng.randrange(24), 1, 2, rng.randrange(10**6))),
            lambda: boxed("datetimes", lambda: MOMENT + timedelta(microseconds=small() ** 5)),
            lambda: boxed("timedeltas", lambda: timedelta(microseconds=small() ** 5)),
            lambda: boxed(f"times in {unit}, {zone}", moment, False),
            lambda: boxed("lists of integers", some(lambda: integer(rng, "int64"))),
            lambda: boxed("lists of text", some(word)),
            lambda: boxed("arrays", lambda: np.array(some(number)(), real)),
            lambda: boxed("dicts", lambda: {"n": integer(rng, "int64"), "w": word(), "l": some(small)()}),
            *[lambda: boxed(repr(pool), lambda: rng.choice(pool), False)] * 6,
            lambda: arrow(pa.type_for_alias(whole), count),
            lambda: arrow(pa.type_for_alias(real), lambda: rng.choice([*FLOATS, np.nan])),
            lambda: arrow(rng.choice([pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())]), word),
            lambda: arrow(pa.timestamp(unit, zone), tick),
            lambda: arrow(*rng.choice([(pa.bool_(), flag), (pa.date32(), day), (pa.duration(unit), tick)])),
            lambda: arrow(*rng.choice([(pa.binary(), word), (pa.null(), lambda: None), (pa.date64(), day)])),
            lambda: arrow(pa.decimal128(20, 3), lambda: decimal(rng, 3)),
            lambda: arrow(pa.list_(pa.type_for_alias(whole)), some(count)),
            lambda: arrow(pa.struct({"w": pa.string()}), lambda: {"w": word()}),
            lambda: arrow(pa.map_(pa.string(), pa.int64()), lambda: [(word(), small())]),
        ]
    )()


ODD_CATEGORIES = [
    pd.interval_range(0, 2),
    pd.period_range("2024", periods=2),
    times([2, 1], "s", "UTC"),
    pd.to_timedelta([2, 1]),
    pd.Index([date(2024, 1, 2), date(2024, 1, 1)]),
    pd.Index([Decimal("2.5"), Decimal("1.25")]),
    pd.Index([2, "a"]),
    pd.Index([2, 1], object),
    pd.Index(["b", "a"], object),
    pd.Index([2, 1], "Int64"),
    pd.Index(["b", "a"], "string"),
    pd.Index(["b", "a"], pd.ArrowDtype(pa.string())),
    pd.Index([(1, 2), (3, 4)], tupleize_cols=False),
]


@dataclass(frozen=True)
class Keys:
    name: str
    #: Gives each whole number its own key. Those of a symbol's index rise with the numbers.
    make: Callable[[list[int]], pd.Index]
    is_ordinary: bool = True


def level_kind(rng):
    unit, zone, whole = rng.choice(UNITS), rng.choice(ZONES), rng.choice(INTEGERS)
    start, step, text = ticks(rng, unit), rng.choice([1, 3600, 86400]), rng.choice([object, "string", TEXT])

    def moments(keys):
        return times([start + key * step for key in keys], unit, zone)

    def words(keys):
        return [f"k{key * 37 % 101}" for key in keys]

    return rng.choice(
        [
            *[Keys(f"times in {unit}, {zone}", moments)] * 5,
            Keys(whole, lambda keys: pd.Index(keys, whole)),
            Keys("int64", lambda keys: pd.Index([2**60 + key for key in keys], "int64")),
            Keys("masked", lambda keys: pd.Index(keys, "Int32")),
            Keys("arrow", lambda keys: pd.Index(keys, "int64[pyarrow]")),
            Keys("boxed integers", lambda keys: pd.Index(keys, object)),
            Keys("floats", lambda keys: pd.Index([key / 4 for key in keys], float)),
            *[Keys(f"text as {text}", lambda keys: pd.Index(words(keys), text))] * 2,
            Keys("categories", lambda keys: pd.CategoricalIndex(words(keys), words(range(60)))),
            Keys("dates", lambda keys: pd.Index([date(2024, 1, 1) + timedelta(key) for key in keys], object)),
            Keys("decimals", lambda keys: pd.Index([Decimal(key) / 4 for key in keys], object)),
            Keys("spans", lambda keys: pd.Index(np.array(keys, f"m8[{unit}]"))),
            Keys("periods", lambda keys: pd.PeriodIndex.from_ordinals(keys, freq="M")),
            Keys("intervals", lambda keys: pd.IntervalIndex.from_arrays(*[np.array(keys, int)] * 2), False),
            Keys("falling times", lambda keys: moments([-key for key in keys]), False),
            Keys("times with a gap", lambda keys: moments(keys).where(np.array(keys) != 2), False),
            Keys("text with a gap", lambda keys: pd.Index(words(keys), text).where(np.array(keys) != 2), False),
        ]
    )


def index_kind(rng):
    """None stands for the numbers that pandas gives rows."""
    shape = rng.choice(["numbers", "plain", "plain", "levels"])
    if shape == "numbers":
        return None
    levels = [level_kind(rng) for _ in range(1 if shape == "plain" else rng.randint(2, 3))]
    usual = rng.random() < 0.8
    names = rng.sample(
        ["ts", "key", "Day", None, None] if usual else ["index", "a", 0, 1, "", ("t", 1), None], len(levels)
    )
    if names == [None] and pd.api.types.is_integer_dtype(levels[0].make([0])):
        names = ["n"]

    def make(keys):
        if len(levels) == 1:
            return levels[0].make(keys).set_names(names)
        parts = [[key // 3 for key in keys], [key % 3 for key in keys], [key % 2 for key in keys]]
        return pd.MultiIndex.from_arrays(
            [each.make(part) for each, part in zip(levels, parts, strict=False)], names=names
        )

    is_ordinary = usual and all(each.is_ordinary for each in levels)
    return Keys(f"{[each.name for each in levels]} named {names}", make, is_ordinary)


def labels(rng, count):
    """With whether they are ordinary."""
    unit, zone, keys = rng.choice(UNITS), rng.choice(ZONES), rng.sample(range(8), count)
    odd = [*SCALARS, "index", "ts", "", "__index_level_0__", "__proto__", "a.b", ("a", 1), (), ("a", ("b", None))]
    found, is_ordinary = rng.choice(
        [
            *[lambda: (pd.Index([["a", "b", "Close", "é", "x y", "1", "c", "d"][key] for key in keys]), True)] * 8,
            lambda: (pd.RangeIndex(count), True),
            lambda: (pd.Index([key * 10 for key in keys]), True),
            lambda: (pd.Index([key / 4 for key in keys]), True),
            lambda: (pd.Index([key if key % 2 else f"c{key}" for key in keys]), True),
            lambda: (pd.MultiIndex.from_tuples([("Close", f"T{key}") for key in keys], names=["field", None]), True),
            lambda: (pd.MultiIndex.from_tuples([(key % 2, date(2024, 1, 1 + key), "x") for key in keys]), True),
            lambda: (pd.Index([date(2024, 1, 1 + key) for key in keys]), True),
            lambda: (times([10**9 + key for key in keys], unit, zone), True),
            lambda: (level_kind(rng).make(keys), False),
            lambda: (pd.MultiIndex.from_arrays([level_kind(rng).make(keys)] * rng.randint(1, 2)), False),
            *[lambda: (pd.Index(objects(rng.sample(odd, count)), object, tupleize_cols=False), False)] * 2,
        ]
    )()
    return found.set_names([rng.choice([None, None, "field", 7])]) if found.nlevels == 1 else found, is_ordinary
