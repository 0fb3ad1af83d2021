"""Reads a version with pyarrow alone, one task for each segment, as a cluster job would.

    firn plan SYMBOL --json --mapped | python3 examples/read_plan.py COLUMN

The library must be plain, as `firn library create NAME --encoding plain` makes it.
It prints the number of rows and the sum of the column. For S3, pyarrow takes the endpoint from AWS_ENDPOINT_URL.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import TypedDict

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.fs import FileSystem


class Segment(TypedDict):
    url: str
    columns: dict[str, str | None]


def summarise(column: str, segment: Segment) -> tuple[int, float]:
    filesystem, path = FileSystem.from_uri(segment["url"])
    with filesystem.open_input_file(path) as file:
        table = pa.ipc.open_file(file).read_all()
    # The file may have the column under an earlier name, or lack it.
    name = segment["columns"][column]
    total = None if name is None else pc.sum(table[name]).as_py()
    return table.num_rows, total or 0


if __name__ == "__main__":
    segments = json.load(sys.stdin)["segments"]
    with ProcessPoolExecutor() as tasks:
        results = list(tasks.map(partial(summarise, sys.argv[1]), segments))
    print(sum(rows for rows, _ in results), sum(total for _, total in results))
