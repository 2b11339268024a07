import json
import socket
import threading
from pathlib import Path

import pytest
from lxml import etree

from pykitchen.core.errors import KettleError
from pykitchen.storage import clusters, locate
from pykitchen.storage.hdfs import web_urls
from tests.storage.test_contract import RemoteContract, names, put
from tests.support.kettle import entry, error, fields, grid, job, rows, run, step, transformation, xml
from tests.support.servers import USER


class TestHdfs(RemoteContract):
    pass


@pytest.mark.parametrize("status", [b"200 OK", b"404 Not Found"])
def test_the_json_of_another_service_is_reported(status):
    def answer(server):
        with server.accept()[0] as client:
            client.recv(4096)
            client.sendall(b"HTTP/1.1 " + status + b"\r\nContent-Length: 2\r\n\r\n{}")

    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(OSError, match="is not WebHDFS"):
        threading.Thread(target=answer, args=[server], daemon=True).start()
        locate(f"webhdfs://127.0.0.1:{server.getsockname()[1]}/a").status()


@pytest.mark.parametrize(
    ("url", "setting", "expected"),
    [
        ("hdfs://u:p@nn:8020/a", "", ["http://nn:9870", "http://nn:50070"]),
        ("webhdfs://nn:14000/a", "http://other", ["http://nn:14000"]),
        ("swebhdfs://nn/a", "", ["https://nn:9871", "https://nn:50470"]),
        ("hdfs:///a", "http://nn:1/", ["http://nn:1"]),
        ("hdfs://Prod/a", "http://x; prod=http://a:1, http://b:1", ["http://a:1", "http://b:1"]),
        ("hdfs://nn:9000/a", "nn=http://a;nn:9000=http://b", ["http://b"]),
    ],
)
def test_where_webhdfs_is_looked_for(url, setting, expected, monkeypatch):
    monkeypatch.setenv("PYKITCHEN_WEBHDFS", setting)
    assert web_urls(locate(url).address) == expected


def test_the_next_address_is_tried_and_a_dead_one_is_explained(url, cluster, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("PYKITCHEN_WEBHDFS", f"{dead},{cluster.web}")
        assert locate(url).is_folder()
        monkeypatch.setenv("PYKITCHEN_WEBHDFS", dead)
        with pytest.raises(OSError, match=f"WebHDFS does not answer at {dead}"):
            locate(url).exists()


def test_refusals_are_explained(url, cluster, name):
    with pytest.raises(PermissionError, match="user=guest") as raised:
        put(locate(f"hdfs://guest@{cluster.address}/{name}/a"), b"1")
    assert raised.value.filename == f"hdfs://{cluster.address}/{name}/a"
    with pytest.raises(OSError, match="RPC port"):
        locate(f"webhdfs://{cluster.address}/a").exists()
    with pytest.raises(FileNotFoundError, match="The folder does not exist"):
        put(locate(f"{url}/missing/a"), b"1")


def test_a_write_removes_the_drafts_that_killed_runs_left_a_day_ago(url, cluster, name):
    dead, young, foreign = f".{'a' * 32}.part", f".{'b' * 32}.part", ".download.part"
    for file in (dead, young, foreign):
        cluster.call("PUT", f"/{name}/{file}", "CREATE", b"1")
    for file in (dead, foreign):
        cluster.call("PUT", f"/{name}/{file}", "SETTIMES", modificationtime=1)
    assert names(put(locate(f"{url}/a"), b"1").parent) == [young, foreign, "a"]


def test_a_move_between_two_addresses_of_one_file_keeps_it(url, cluster, name):
    file = put(locate(f"{url}/a"), b"1")
    with pytest.raises(OSError, match="so it is kept"):
        file.move_to(locate(f"{cluster.web.replace('http://', f'webhdfs://{USER}@')}/{name}/a"))
    assert file.read_bytes() == b"1"


@pytest.fixture
def values(cluster, java_options, tmp_path):
    """Those of the named cluster `lake`. The metastore is empty."""
    host, port = cluster.address.split(":")
    java_options(f"-Duser.home={tmp_path} -DLAKE_PORT={port}")
    given = {"name": "lake", "hdfsHost": host, "hdfsPort": "${LAKE_PORT}", "hdfsUsername": USER}
    return [{"id": key, "value": value} for key, value in given.items()]


@pytest.fixture
def metastore(values):
    clusters.folder().mkdir(parents=True)
    (clusters.folder() / "lake.xml").write_bytes(etree.tostring(xml("element", {"children": {"child": values}})))


def test_named_clusters(url, name, metastore):
    put(locate(f"hc://lake/{name}/a"), b"1")
    assert locate(f"{url}/a").read_bytes() == b"1"
    with pytest.raises(KettleError, match=r"The named cluster \[pond\] is not in"):
        locate("hc://pond/a")


def text_output(name, **options):
    file = {"name": name, "extention": "csv", "source_configuration_name": "lake"}
    return step("HadoopFileOutputPlugin", file=file, separator=";", format="UNIX", **options)


def test_the_text_steps_put_their_cluster_into_the_path(url, name, metastore):
    source = grid("id:Integer, name", [[1, "张三"]])
    assert run(transformation(source, text_output(f"hdfs://old.invalid:8020/{name}/new/people"))).ok
    Path("local.csv").write_text("2;李四\n", "utf-8")
    files = {
        "name": [f"/{name}/new/people.csv", "local.csv"],
        "source_configuration_name": ["lake", "LOCAL-SOURCE-FILE-1"],
    }
    reader = step("HadoopFileInputPlugin", file=files, separator=";", fields=fields("id:Integer, name:String"))
    assert rows(reader) == [(1, "张三"), (2, "李四")]


def test_a_cluster_that_the_metastore_lacks_comes_from_the_file(url, name, values):
    source = grid("id:Integer", [1])
    assert "The named cluster [lake] is not in" in error(source, text_output(f"/{name}/a"))
    assert run(transformation(source, text_output(f"/{name}/a", NamedCluster={"child": values}))).ok
    group = {
        "name": '{"_":"Embedded MetaStore Elements","namespace":"NamedClusters","type":"NamedCluster"}',
        "attribute": {"key": "lake", "value": json.dumps({"children": values})},
    }
    pair = {
        "source_filefolder": f"EMPTY_SOURCE_URL-0-/{name}",
        "source_configuration_name": "lake",
        "destination_filefolder": "EMPTY_DEST_URL-0-copies",
        "destination_configuration_name": "LOCAL-DEST-FILE-0",
    }
    copy = entry("HadoopCopyFilesPlugin", fields={"field": pair}, create_destination_folder=True)
    assert run(job(copy, attributes={"group": group})).ok
    assert Path("copies/a.csv").read_text() == "1\n"
