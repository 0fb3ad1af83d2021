"""Reads exported tables with one format's library and with Polars, and prints how each differs from Firn's table."""

import json
import sys
from datetime import UTC
from itertools import zip_longest

import polars as pl
import pyarrow as pa
import pyarrow.compute

reader = sys.argv[1]
asked = json.load(sys.stdin)
s3 = asked["s3"]


def storage(job):
    if not job["url"].startswith("s3:"):
        return None
    if reader == "deltalake":
        keys = {"aws_access_key_id": s3["key"], "aws_secret_access_key": s3["secret"], "aws_region": "us-east-1"}
        return keys | {"aws_endpoint_url": s3["endpoint"], "aws_allow_http": "true"}
    keys = {"s3.access-key-id": s3["key"], "s3.secret-access-key": s3["secret"], "s3.region": "us-east-1"}
    return keys | {"s3.endpoint": s3["endpoint"]}


def delta(job):
    from deltalake import DeltaTable

    table = DeltaTable(job["url"], version=job.get("commit"), storage_options=storage(job))
    dataset = table.to_pyarrow_dataset()
    found = {"commits": len(table.history()) if job.get("describes") else None}
    if "atLeast" in job:
        name, value = job["atLeast"]
        found["files"] = len(list(dataset.get_fragments(pa.compute.field(name) >= bound(dataset.schema, name, value))))
    if job.get("describes"):
        found["types"] = [str(field.type) for field in dataset.schema]
        found["bounds"] = pa.table(table.get_add_actions(flatten=True)).to_pylist()
    found["matching"] = lambda name, value: dataset.count_rows(pa.compute.field(name) == bound(dataset.schema, name, value))
    found["unequal"] = lambda name, value: dataset.count_rows(pa.compute.field(name) != bound(dataset.schema, name, value))
    # Polars does not decode the paths that deltalake gives it, whoever wrote the table.
    return dataset.to_table(), pl.scan_delta(table, storage_options=storage(job), use_pyarrow="hasSpace" in job), found


def iceberg(job):
    from pyiceberg.expressions import EqualTo, GreaterThanOrEqual, NotEqualTo
    from pyiceberg.table import StaticTable

    table = StaticTable.from_metadata(job["iceberg"], storage(job) or {})
    found = {"commits": len(table.snapshots()) if job.get("describes") else None}
    if "atLeast" in job:
        name, value = job["atLeast"]
        found["files"] = len(list(table.scan(GreaterThanOrEqual(name, int(value) if value.isdigit() else value)).plan_files()))
    if job.get("describes"):
        found["types"] = [str(field.field_type) for field in table.schema().fields]
        found["bounds"] = [bounds_in(table, task.file) for task in table.scan().plan_files()]
    found["matching"] = lambda name, value: table.scan(EqualTo(name, value)).to_arrow().num_rows
    found["unequal"] = lambda name, value: table.scan(NotEqualTo(name, value)).to_arrow().num_rows
    return table.scan().to_arrow(), pl.scan_iceberg(table, storage_options=storage(job)), found


def bounds_in(table, file):
    from pyiceberg.conversions import from_bytes

    found = {}
    for end, bounds in {"min": file.lower_bounds, "max": file.upper_bounds}.items():
        for id, stored in bounds.items():
            field = table.schema().find_field(id)
            arrow = table.schema().as_arrow().field(field.name).type
            found[f"{end}.{field.name}"] = pa.scalar(from_bytes(field.field_type, stored), arrow).as_py()
    return found


def bound(schema, name, value):
    return pa.scalar(value).cast(schema.field(name).type)


def plain(value):
    """What a reader gives for a map, a fixed list or a zone may differ, though the values are the same."""
    if isinstance(value, dict):
        return [plain(each) for each in value.values()]
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if getattr(value, "tzinfo", None):
        return value.astimezone(UTC).isoformat()
    return repr(value)


def rows(table):
    """Neither format keeps the order of files."""
    return sorted(json.dumps(plain(row)) for row in table.to_pylist())


def difference(given, wanted):
    if given.column_names != wanted.column_names:
        return f"the columns {given.column_names}, not {wanted.column_names}"
    pairs = zip_longest(rows(given), rows(wanted))
    return next((f"the row {a}, not {b}" for a, b in pairs if a != b), None)


def wrong_bounds(files, wanted):
    """For a table of one file. Each bound must be a value of its column."""
    bounds = {key: value for key, value in files[0].items() if key[:4] in ("min.", "max.") and value is not None}
    values = {key: [each for each in wanted[key[4:]].to_pylist() if each is not None and each == each] for key in bounds}
    wrong = [key for key, value in bounds.items() if value != {"min": min, "max": max}[key[:3]](values[key])]
    return {"bounded": sorted({key[4:] for key in bounds}), "wrongBounds": wrong}


def lost_rows(own, lazy, matching, unequal):
    """Statistics that a reader takes amiss lose rows only under a filter."""
    frame = lazy.collect()
    for field in own.schema:
        # pyiceberg takes a dot in a name for a path.
        if pa.types.is_nested(field.type) or "." in field.name:
            continue
        values = own[field.name].to_pylist()
        for value in [each for each in dict.fromkeys(values) if each is not None and each == each][:2]:
            if matching(field.name, value) != values.count(value):
                yield f"other rows for {field.name} = {value!r}"
            column = pl.col(field.name)
            for test in [column == value, column > value] if pa.types.is_floating(field.type) else [column == value]:
                if lazy.filter(test).collect().height != frame.filter(test).height:
                    yield f"other rows through Polars for {test}"
            has_nan = any(each != each for each in values)
            if has_nan and unequal(field.name, value) != len(values) - values.count(value):
                yield f"other rows for {field.name} != {value!r}"


def outcome(job):
    own, lazy, found = (delta if reader == "deltalake" else iceberg)(job)
    wanted = pa.ipc.open_stream(job["wanted"]).read_all()
    differences = {reader: difference(own, wanted), "polars": difference(lazy.collect().to_arrow(), wanted)}
    lost = lost_rows(own, lazy, found.pop("matching"), found.pop("unequal"))
    differences["a filter"] = "; ".join(lost) if job.get("filters") else None
    files = found.pop("bounds", [])
    found |= wrong_bounds(files, wanted) if len(files) == 1 else {}
    return found | {"wrong": [f"{job['label']}: {who} gives {what}" for who, what in differences.items() if what]}


print(json.dumps([outcome(job) for job in asked["jobs"]]))
