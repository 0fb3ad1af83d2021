"""Reads one version on Spark, a million rows to a task, and counts the rows for each value of a column.

    python read_with_spark.py STORE LIBRARY SYMBOL COLUMN

It runs on this machine. On a cluster, use spark-submit, and give every worker the firndb package and the credentials.
"""

import sys
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

import firndb

TASK_ROWS = 1_000_000


def for_spark(kind: pa.DataType) -> pa.DataType:
    """Spark has no dictionaries, and its times are in microseconds. A cast that would lose nanoseconds fails."""
    if pa.types.is_dictionary(kind):
        return kind.value_type
    return pa.timestamp("us", kind.tz and "UTC") if pa.types.is_timestamp(kind) else kind


def read(spark: SparkSession, library: firndb.Library, symbol: str) -> DataFrame:
    latest = library.list_versions(symbol)[0]
    stored = library.read(symbol, as_of=latest.version, rows=range(0)).schema
    schema = pa.schema([(field.name, for_spark(field.type)) for field in stored])

    def rows_of(tasks: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for start in (start for batch in tasks for start in batch["id"].to_pylist()):
            table = library.read(symbol, as_of=latest.version, rows=range(start, start + TASK_ROWS))
            yield from table.cast(schema).to_batches()

    starts = spark.range(0, latest.rows, TASK_ROWS, numPartitions=latest.rows // TASK_ROWS + 1)
    return starts.mapInArrow(rows_of, from_arrow_schema(schema, prefer_timestamp_ntz=True))


if __name__ == "__main__":
    store, name, symbol, column = sys.argv[1:]
    builder = SparkSession.builder.config("spark.ui.enabled", "false").config("spark.driver.host", "127.0.0.1")
    spark = builder.config("spark.driver.bindAddress", "127.0.0.1").getOrCreate()
    read(spark, firndb.open(store).library(name), symbol).groupBy(column).count().orderBy(column).show()
