import os
import uuid

import boto3
import pytest
from moto.server import ThreadedMotoServer

from pykitchen.storage import locate
from tests.storage.test_contract import RemoteContract, put
from tests.support.kettle import fields, grid, rows, run, step, transformation
from tests.support.servers import PASSWORD

KEY, SECRET = "AKIDEXAMPLE", f"{PASSWORD}/x+y"


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch):
    """Nothing of this machine's own AWS set-up is seen, and no library asks a metadata service."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", "none")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "none")
    monkeypatch.setenv("PYKITCHEN_S3_ENDPOINT", endpoint)
    name = uuid.uuid4().hex
    boto3.Session(KEY, SECRET).client("s3", "us-east-1", endpoint_url=endpoint).create_bucket(Bucket=name)
    return name


class TestS3(RemoteContract):
    @pytest.fixture
    def url(self, bucket):
        return f"s3://{KEY}:{SECRET}@{bucket}"


def test_spoons_spellings_name_one_object(bucket):
    file = put(locate(f"s3n://{KEY}:{SECRET}@s3n/{bucket}/a/b"), b"1")
    assert (file.address.user, file.address.password) == (KEY, SECRET)
    for scheme, host in [("s3", f"s3/{bucket}"), ("s3a", bucket)]:
        other = locate(f"{scheme}://{KEY}:{SECRET}@{host}/a/b")
        file.move_to(other)
        assert other.read_bytes() == b"1"


def test_a_missing_bucket_is_named(bucket):
    with pytest.raises(OSError, match="bucket does not exist"):
        put(locate(f"s3://{KEY}:{SECRET}@{bucket}-not/a"), b"1")


def test_the_s3_steps_use_their_own_keys(bucket):
    output = step(
        "S3FileOutputPlugin", file={"name": f"s3n://s3n/{bucket}/out/people", "extention": "csv"},
        access_key=KEY, secret_key=SECRET, separator=";", header=True, format="UNIX",
    )  # fmt: skip
    assert run(transformation(grid("id:Integer, name", [[1, "张三"]]), output)).ok
    reader = step(
        "S3CSVINPUT", bucket=bucket, filename="out/people.csv", aws_access_key=KEY, aws_secret_key=SECRET,
        separator=";", header=True, fields=fields("id:Integer, name:String"),
    )  # fmt: skip
    assert rows(reader) == [(1, "张三")]
    put(locate(f"s3://{KEY}:{SECRET}@{bucket}/out/people.csv"), "price\n€7\n".encode())
    price = {"name": "price", "type": "Number", "format": "¤0", "currency": "€"}
    assert rows(reader | {"fields": {"field": price}}) == [(7.0,)]


def test_another_makers_store_is_sent_no_trailing_checksum(bucket):
    file = locate(f"s3://{KEY}:{SECRET}@{bucket}/f")
    sent = []
    file._client().meta.events.register("before-send.s3.PutObject", lambda request, **_: sent.extend(request.headers))
    assert put(file, b"1").read_bytes() == b"1"
    assert sent and not [name for name in sent if "checksum" in name.lower() or "trailer" in name.lower()]
