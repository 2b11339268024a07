import uuid

import pytest

from tests.support import hadoop
from tests.support.servers import PASSWORD, USER


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory):
    with hadoop.hdfs(tmp_path_factory.mktemp("hdfs")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def hive(running_cluster, tmp_path_factory):
    with hadoop.hive(tmp_path_factory.mktemp("hive"), running_cluster) as client:
        yield client


@pytest.fixture
def cluster(running_cluster, monkeypatch):
    monkeypatch.setenv("PYKITCHEN_WEBHDFS", f"{running_cluster.address}={running_cluster.web}")
    monkeypatch.delenv("HADOOP_USER_NAME", raising=False)
    return running_cluster


@pytest.fixture
def name():
    """For a table or folder of this test's own."""
    return f"t_{uuid.uuid4().hex[:12]}"


@pytest.fixture
def url(cluster, name):
    """An empty folder."""
    cluster.call("PUT", f"/{name}", "MKDIRS")
    return f"hdfs://{USER}:{PASSWORD}@{cluster.address}/{name}"
