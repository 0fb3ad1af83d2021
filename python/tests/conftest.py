"""`npm test` runs these on the installed wheel. Those on S3 need FIRN_TEST_S3, with a store's URL."""

import os
import uuid
from contextlib import contextmanager

import pytest

import firndb

IS_LONG = os.getenv("FIRN_TEST_LONG") == "1"
long = pytest.mark.skipif(not IS_LONG, reason="in the long form")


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
