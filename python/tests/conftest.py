"""`npm test` runs these. Alone, they need the `firn` command, and FIRN_TEST_S3 with a store's URL for those on S3."""

import os
import shlex
import subprocess
import uuid
from contextlib import contextmanager

import pytest

import firndb

long = pytest.mark.skipif(os.getenv("FIRN_TEST_LONG") != "1", reason="in the long form")


def firn(store, *words, text=None):
    command = [*shlex.split(os.getenv("FIRN_COMMAND", "firn")), "--store", str(store), *words]
    return subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout


@contextmanager
def fails(code, words=None):
    with pytest.raises(firndb.FirnError, match=words) as caught:
        yield
    assert caught.value.code == code


@pytest.fixture
def lib(tmp_path):
    return firndb.open(tmp_path).library(create=True)


@pytest.fixture
def s3():
    if not os.getenv("FIRN_TEST_S3"):
        pytest.skip("needs FIRN_TEST_S3")
    return os.environ["FIRN_TEST_S3"].replace("?", f"/{uuid.uuid4().hex}?")
