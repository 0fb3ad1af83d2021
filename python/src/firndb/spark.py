"""A data source for Spark 4.1. After `register(spark)`, `spark.read.format("firn")` reads a version."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import datasource as source
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from . import pushdown
from .errors import invalid, misfit
from .filters import Filter
from .parts import Version, grouped
from .pushdown import OPPOSITES, Comparison
from .store import Store

TASK_ROWS = 1_000_000
SOURCE = ("path", "store", "application", "library", "branch", "push_filters")
CHOICE = ("as_of", "known_at", "snapshot", "start", "end", "before", "where", "columns")
COMPARISONS: dict[type, Comparison] = {
    source.EqualTo: "eq",
    source.LessThan: "lt",
    source.LessThanOrEqual: "le",
    source.GreaterThan: "gt",
    source.GreaterThanOrEqual: "ge",
}
#: Spark has no unsigned integers, and no floats of 16 bits.
WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
    pa.float16(): pa.float32(),
    pa.string_view(): pa.string(),
    pa.date64(): pa.date32(),
}


def register(spark: SparkSession) -> None:
    """Every worker needs this package, Node and the credentials."""
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    spark.dataSource.register(FirnSource)


class FirnSource(source.DataSource):  # type: ignore[misc]
    _version: Version | None = None

    @classmethod
    def name(cls) -> str:
        return "firn"

    def schema(self) -> StructType:
        fields = [(field.name, _for_spark(field.type)) for field in self._pinned().schema]
        return from_arrow_schema(pa.schema(fields), prefer_timestamp_ntz=True)

    def reader(self, schema: StructType) -> "FirnReader":
        pushes = self.options.get("push_filters", "false").lower()
        if pushes not in ("true", "false"):
            raise invalid(f"push_filters is true or false, but it is {pushes!r}.")
        return (PushingReader if pushes == "true" else FirnReader)(self._pinned(), to_arrow_schema(schema))

    def _pinned(self) -> Version:
        """Spark keeps this object, so every action on a frame reads one version."""
        self._version = self._version or _version_of(self.options)
        return self._version


def _version_of(options: Mapping[str, str]) -> Version:
    for name in options.keys() - {*SOURCE, *CHOICE}:
        raise invalid(f"There is no option {name!r}. The source takes {', '.join([*SOURCE[1:], *CHOICE])}.")
    if "store" not in options or "path" not in options:
        raise invalid('Name the store and the symbol, as in .option("store", url).load("AAPL").')
    library = Store(options["store"], options.get("application", "default")).library(options.get("library", "default"))
    line = library.branch(options["branch"]) if "branch" in options else library
    # Spark's options are all text.
    chosen: dict[str, object] = {name: options[name] for name in CHOICE if name in options}
    if "columns" in options:
        chosen["columns"] = options["columns"].split(",")
    if options.get("as_of", "").removeprefix("-").isdecimal():
        chosen["as_of"] = int(options["as_of"])
    ends = {name: chosen.pop(name) for name in ("start", "end", "before") if name in chosen}
    whole = Version.of(line._address, options["path"], chosen)
    if whole.index is not None and pa.types.is_integer(whole.schema.field(whole.index).type):
        ends = {name: int(options[name]) for name in ends}
    return Version.of(line._address, options["path"], chosen | ends) if ends else whole


def _for_spark(kind: pa.DataType) -> pa.DataType:
    """Spark has no dictionaries, and its times are in microseconds."""
    if pa.types.is_dictionary(kind):
        return _for_spark(kind.value_type)
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    return pa.duration("us") if pa.types.is_duration(kind) else WIDER.get(kind, kind)


class FirnReader(source.DataSourceReader):  # type: ignore[misc]
    def __init__(self, version: Version, schema: pa.Schema) -> None:
        self.version, self.schema = version, schema
        self.filters: list[Filter] = []

    def partitions(self) -> Sequence[source.InputPartition]:
        segments, _ = self.version.layout()
        ends = [segments[-1].first_row + segments[-1].rows] if segments else [0, 0]
        starts = [each.first_row for each in grouped(segments, TASK_ROWS)]
        return [source.InputPartition({"start": start, "end": end}) for start, end in pairwise([*starts, *ends])]

    def read(self, rows: source.InputPartition) -> Iterator[pa.RecordBatch]:
        part = self.version.between(**rows.value)
        for table in self.version.scan(self.schema.names, self.filters, part):
            try:
                yield from table.cast(self.schema).to_batches()
            except pa.ArrowInvalid as error:
                raise misfit(
                    f"Spark's types cannot hold a value: {error}. Leave its column out with `columns`."
                ) from None


class PushingReader(FirnReader):
    """It is not the default, since Spark keeps the last filtered reader of a loaded frame for all its other scans.

    After `frame.where(…).count()`, `frame.count()` would give the same number. A source cannot notice that.
    """

    def pushFilters(self, filters: list[source.Filter]) -> list[source.Filter]:
        """Spark applies them all again."""
        self.filters = [found for each in filters if (found := filter_of(each, self.version.schema)) is not None]
        return filters


def filter_of(condition: source.Filter, schema: pa.Schema, *, is_negated: bool = False) -> Filter | None:
    if isinstance(condition, source.Not):
        return filter_of(condition.child, schema, is_negated=not is_negated)
    name, *inner = condition.attribute
    if inner or name not in schema.names:
        return None
    field = schema.field(name)
    if isinstance(condition, source.IsNull | source.IsNotNull):
        return pushdown.nulls(field, are_wanted=isinstance(condition, source.IsNull) != is_negated)
    if isinstance(condition, source.In):
        return None if is_negated else pushdown.among(field, condition.value)
    how = COMPARISONS.get(type(condition))
    return None if how is None else pushdown.compared(field, OPPOSITES[how] if is_negated else how, condition.value)
