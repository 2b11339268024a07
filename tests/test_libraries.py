"""The private names of libraries that docs/libraries.md lists. A failure here means that a library has moved."""

import io
import poplib
import re
import zipfile
from contextlib import closing
from pathlib import Path

import fastavro
import paramiko
import polars as pl
import pymysql
import pytest
from hdfs import Client
from TCLIService.ttypes import TTypeId
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.THttpClient import THttpClient
from thrift.transport.TTransport import TMemoryBuffer

from pykitchen.core.stop import Stop
from pykitchen.db.mysql import driver as mysql_driver
from pykitchen.formats.avro import avro_encoding
from pykitchen.scripting.javascript import v8
from tests.support import servers

SOURCE = Path(__file__).resolve().parents[1] / "pykitchen"
FENCES = {
    r"\b(?:driver|cursor)\._[a-z]|(?:from|import) asyncmy": mysql_driver,
    r"(?:from|import) py_mini_racer|\.mr_\w+\(": v8,
    r"\bbytes_\b|\.write_avro\(": avro_encoding,
}


def source(module):
    return Path(module.__file__).read_text(encoding="utf-8")


@pytest.mark.parametrize("pattern", FENCES)
def test_private_names_stay_in_one_module(pattern):
    users = [path for path in SOURCE.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8"))]
    assert users == [Path(FENCES[pattern].__file__).resolve()]


@pytest.fixture
def driver(mysql):
    login = {"host": "127.0.0.1", "port": mysql.port, "user": servers.USER, "password": servers.PASSWORD}
    with closing(mysql_driver.connect(login, insist_on_tls=False)) as connection:
        yield connection


def test_pymysql_has_the_names(mysql):
    """On a connection of its own, since setting a name that has gone would raise nothing."""
    cursor = mysql.client.cursor()
    cursor.execute("select 1")
    for pattern, owner in ((r"driver\.(_\w+)", mysql.client), (r"\bresult\.(\w+)|_result\.(\w+)", cursor._result)):
        names = {found[found.lastindex] for found in re.finditer(pattern, source(mysql_driver))}
        assert names
        assert names <= set(dir(owner))


def test_asyncmy_reads_the_rows_that_pymysql_reads(driver):
    sql = f"select seq, concat('é', seq), nullif(seq % 3, 0), unhex('00ff') from {servers.numbers(1, 3000)}"
    with driver.cursor() as plain:
        plain.execute(sql)
        expected = list(plain.fetchall())
    with driver.cursor(pymysql.cursors.SSCursor) as cursor:
        cursor.execute(sql)
        assert [row for part in mysql_driver.rows(driver, cursor, decode=True) for row in part] == expected


def test_a_script_calls_python_through_mini_racers_functions():
    names = set(re.findall(r"\.(mr_\w+)", source(v8)))
    assert [name for name in names if getattr(v8._library(), name).argtypes is None] == []
    with closing(v8.Isolate(str.upper, Stop())) as isolate:
        call = """
            const header = new Int32Array($v8.mailbox, 0, 2), letters = new Uint16Array($v8.mailbox, 8);
            header[0] = 1; letters[0] = 0xe9; $v8.notify(); String.fromCharCode(letters[0])"""
        assert isolate.value(call).decode() == "É"


def test_polars_bytes_are_proven_and_fastavro_takes_them_as_a_block():
    schema = {"type": "record", "name": "r", "fields": [{"name": "a", "type": "long"}]}
    frame = pl.DataFrame({"a": [1, -1]})
    assert avro_encoding.encoded(schema, frame) == b"\x02\x01"
    container = avro_encoding.Container(file := io.BytesIO(), schema, "null")
    container.write_columns(frame)
    container.flush()
    assert list(fastavro.reader(io.BytesIO(file.getvalue()))) == frame.to_dicts()


def test_paramiko_offers_what_its_tables_hold():
    assert "rsa-sha2-256" in paramiko.Transport._key_info
    assert "diffie-hellman-group14-sha256" in paramiko.Transport._kex_info


def test_thrift_and_hdfs_have_the_names():
    assert {"_fast_decode", "_fast_encode"} <= set(dir(TBinaryProtocolAccelerated(TMemoryBuffer())))
    assert "_THttpClient__http" in dir(THttpClient("http://127.0.0.1:1"))
    assert TTypeId._VALUES_TO_NAMES[TTypeId.BIGINT_TYPE] == "BIGINT_TYPE"
    assert callable(Client._rename)


def test_the_standard_library_has_the_names():
    assert "_MAXLINE" in poplib.POP3._getline.__code__.co_names
    assert hasattr(zipfile.ZipInfo("a"), "_compresslevel")
