"""Spark takes half a minute to start, so only the long form has a Python that can run these."""

import os
import sys
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

import firndb

sql = pytest.importorskip("pyspark.sql")


@pytest.fixture(scope="module")
def spark():
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    os.environ.setdefault("JAVA_HOME", os.path.join(sys.prefix, "lib", "jvm"))
    on_loopback = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
    }
    with sql.SparkSession.builder.master("local[2]").config(map=on_loopback).getOrCreate() as session:
        firndb.spark.register(session)
        yield session


def ticks(rows):
    n = np.arange(rows)
    columns = {"n": n, "ticker": pd.Categorical.from_codes(n % 3, ["a", "b", "c"]), "size": (n % 200).astype("uint8")}
    return pd.DataFrame(columns, pd.to_datetime(n, unit="s", utc=True).rename("ts"))


def test_a_version_is_read_in_several_tasks_and_stays_the_same(spark, lib, tmp_path):
    lib.write("s", whole := ticks(2_500_000))
    frame = spark.read.format("firn").options(store=str(tmp_path), columns="ticker,size").load("s")
    lib.write("s", ticks(1))
    assert frame.columns == ["ts", "ticker", "size"] and frame.rdd.getNumPartitions() > 1
    found = dict(frame.groupBy("ticker").sum("size").collect())
    assert found == whole.astype({"size": int}).groupby("ticker", observed=True)["size"].sum().to_dict()


def test_one_query_does_not_narrow_the_next(spark, lib, tmp_path):
    lib.write("s", ticks(300))
    frame = spark.read.format("firn").options(store=str(tmp_path)).load("s")
    late = frame.where("n >= 250 and ticker != 'a'")
    assert [late.count(), frame.count(), frame.union(late).count()] == [34, 300, 334]


def test_filters_that_are_passed_down_skip_segments(spark, tmp_path):
    lib = firndb.open(tmp_path).create_library("eod", rows_per_segment=100)
    lib.write("s", ticks(300))
    (tmp_path / lib.plan("s", packed=True).segments[0].key).unlink()

    def load(**options):
        return spark.read.format("firn").options(store=str(tmp_path), library="eod", as_of=0, **options).load("s")

    assert [load(where="n >= 250").count(), load(start="1970-01-01T00:03:20").count()] == [50, 100]
    late = (sql.functions.col("ts") >= datetime.fromtimestamp(250, UTC)) & (sql.functions.col("ticker") != "a")
    assert load(push_filters=True).where(late).count() == 34
    with pytest.raises(Exception, match="E_CORRUPT"):
        load().count()


def test_a_wrong_option_or_a_value_that_spark_would_cut_is_refused(spark, lib, tmp_path):
    lib.write("s", pd.DataFrame({"t": pd.to_datetime([1])}))
    with pytest.raises(Exception, match="no option 'asof'"):
        spark.read.format("firn").options(store=str(tmp_path), asof=0).load("s")
    with pytest.raises(Exception, match="cannot hold a value"):
        spark.read.format("firn").options(store=str(tmp_path)).load("s").collect()
