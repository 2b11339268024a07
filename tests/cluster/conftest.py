import pytest

from pykitchen.cluster import connect
from tests.support import cluster as support


@pytest.fixture(scope="package")
def started():
    with support.dask(workers=2) as dask:
        yield dask


@pytest.fixture
def dask(started):
    started.add_workers(2 - len(started.workers))
    return started


@pytest.fixture
def cluster(dask):
    with connect(dask.address, overlap=["each"]) as connection:
        yield connection
