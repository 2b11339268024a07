import socket
import threading
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pytest
from lxml import etree

from pykitchen.core.errors import KettleError, Stopped, Unsupported
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.db import dialects
from pykitchen.db.errors import SessionLost
from pykitchen.db.hive.session import Hive
from pykitchen.db.hive.transport import Route, request
from pykitchen.model.connection import Connection
from pykitchen.model.xml import parse
from tests.steps.hadoop.samples import EVERY_TYPE, avro_output, parquet_input, parquet_output, sample, stored
from tests.support import hadoop
from tests.support.kettle import error, grid, rows, step, xml
from tests.support.relay import Relay
from tests.support.servers import PASSWORD, USER

COLUMNS = ", ".join(f"{name} {types[-1]}" for name, types in EVERY_TYPE.items())
ONCE = {"batch_sizes": [50_000]}


def as_pyhive_gives(values):
    """Dates as text, timestamps without a zone."""
    return [(*row[:-2], row[-2] and str(row[-2]), row[-1] and row[-1].replace(tzinfo=None)) for row in values]


def query(sql, **options):
    return step("TableInput", connection="hive", sql=sql, **options)


def loaded(settings):
    return Connection.load(parse(etree.tostring(xml("connection", settings)), "test"), Variables())


def test_hive_reads_every_avro_type_and_codec(hive, url, name):
    expected = []
    for codec in ("none", "deflate", "snappy"):
        for nullable in (True, False):
            source, values = sample(nullable, times=6)
            rows(
                source,
                avro_output(stored(nullable), filename=f"{url}/{codec}{nullable}.avro", compression=codec),
                **ONCE,
            )
            expected += as_pyhive_gives(values)
    found = hive(f"create table {name} ({COLUMNS}) stored as avro location '/{name}'", f"select * from {name}")
    assert sorted(found, key=repr) == sorted(expected, key=repr)


def test_hive_reads_every_parquet_type_and_codec_and_we_read_its_files(hive, url, name, cluster):
    source, values = sample()
    for codec, timestamp in [("None", 23), ("Snappy", 16), ("GZIP", 16)]:
        fields = stored(parquet=True)
        fields[-1]["type"] = timestamp
        passed = rows(source, parquet_output(fields, filename=f"{url}/{codec}", compression=codec), **ONCE)
    found = hive(
        f"create table {name} ({COLUMNS}) stored as parquet location '/{name}'",
        f"create table {name}_copy stored as parquet location '/{name}_copy' as select * from {name}",
        f"select * from {name}",
    )
    assert sorted(found, key=repr) == sorted(as_pyhive_gives(values * 3), key=repr)
    copy = rows(parquet_input({name: types[0] for name, types in EVERY_TYPE.items()}, f"{url}_copy"), **ONCE)
    assert sorted(copy, key=repr) == sorted(passed * 3, key=repr)


@pytest.fixture
def statements(monkeypatch):
    sent, execute = [], Hive.execute_text
    monkeypatch.setattr(Hive, "execute_text", lambda self, sql: sent.append(sql) or execute(self, sql))
    return sent


@pytest.mark.parametrize("kind", ["HIVE2", "SPARKSIMBA"])
def test_table_output_sends_many_rows_a_statement_and_table_input_reads_them(hive, name, statements, kind):
    hive(f"create table {name} ({COLUMNS}) stored as parquet")
    source, values = sample(times=50)
    connections = [hive.connection(type=kind)]
    output = step("TableOutput", connection="hive", table=f"default.{name}", commit=1, truncate=True)
    passed = rows(source, output, connections=connections, **ONCE)
    assert [sql.split()[0] for sql in statements] == ["TRUNCATE", "INSERT"]
    assert hive(f"select * from {name}") == as_pyhive_gives(values)
    assert rows(query(f"select * from {name};"), connections=connections, **ONCE) == passed


def test_a_refused_row_goes_to_the_error_hop_and_no_other_is_stored_twice(hive, name, monkeypatch):
    monkeypatch.setattr(Hive, "statement_rows", 2)
    hive(f"create table {name} (code varchar(2)) stored as parquet")
    output = step("TableOutput", connection="hive", table=name)
    handling = {"source_step": "TableOutput", "target_step": "Dummy"}
    flow = grid("code", ["a", "b", "c", "too long", "d"]), output, step("Dummy")
    assert rows(*flow, errors=[handling], connections=[hive.connection()], **ONCE) == [("too long",)]
    assert sorted(hive(f"select * from {name}")) == [("a",), ("b",), ("c",), ("d",)]


def test_arguments_stay_values(hive, name):
    text = "it's '' \\ ${system:user.name} ? % \"x\"; -- 中"
    source = grid("s, d:Date:yyyy-MM-dd HH:mm, n:BigNumber, x:Number", [[text, "2019-05-19 01:02", "1.50", "1E10"]])
    sql = "select ? s, '?%' /* ? */ q, to_date(?) d, ? n, ? x"
    connections = [hive.connection()]
    assert rows(source, query(sql, lookup="grid"), connections=connections, **ONCE) == [
        (text, "?%", datetime.combine(date(2019, 5, 19), datetime.min.time()), Decimal("1.5"), 1e10)
    ]
    arguments = {"argument": [{"name": "s"}, {"name": "s"}]}
    sql = f"create table {name} stored as parquet as select '?' a, \"?\" b"
    paste = step("ExecSQL", connection="hive", sql=sql, execute_each_row=True, arguments=arguments)
    rows(source, paste, connections=connections, **ONCE)
    assert hive(f"select * from {name}") == [(text, text)]


def test_a_long_result_comes_whole_and_a_limit_holds(hive):
    sql = "select id, if(id % 1000 = 9, null, id) `t.sparse`, null nothing, array(1) list from range(25000)"
    with closing(dialects.connect(loaded(hive.connection()), Stop())) as session:
        result = session.fetch(sql)
        assert result.fields.names == ["id", "sparse", "nothing", "list"]
        assert result.frame.rows() == [(n, None if n % 1000 == 9 else n, None, "[1]") for n in range(25000)]
        assert len(session.fetch(sql, limit=3)) == 3
        assert session.fetch(sql + " where id < 0").fields == result.fields


def test_errors_are_short(hive):
    message = error(query("select * from no_such_table"), connections=[hive.connection()])
    assert "no_such_table" in message and len(message) < 600 and "at org." not in message
    assert "no_such_base" in error(query("select 1"), connections=[hive.connection(database="no_such_base")])
    assert "options auth" in error(query("select 1"), connections=[hive.connection(database="default;auth=noSasl")])


def test_a_stop_ends_the_statement_on_the_server(hive):
    stop = Stop()
    with closing(dialects.connect(loaded(hive.connection()), stop)) as session, pytest.raises(Stopped):
        threading.Timer(2, stop.set).start()
        session.fetch("select max(hash(id)) from range(1000000000000000)")
    assert hive("select count(*) from range(3)") == [(3,)]  # the server has one worker, so this would wait


def test_a_stop_before_the_server_has_named_the_statement_ends_it_too(hive):
    stop = Stop()
    with Relay(hive.port, r"max\(hash", answer=0) as relay:
        threading.Thread(target=lambda: relay.reached.wait() and stop.set(), daemon=True).start()
        session = dialects.connect(loaded(hadoop.Hive(relay.port).connection()), stop)
        with closing(session), pytest.raises(Stopped):
            session.fetch("select max(hash(id)) from range(1000000000000000)")
        with closing(session.route.transport()) as wire:
            wire.transport.open()
            answer = request(wire.client(), "ExecuteStatement", session.driver.sessionHandle, "select 1")
        assert "Invalid SessionHandle" in answer.status.errorMessage
    assert hive("select count(*) from range(3)") == [(3,)]


def test_a_late_answer_is_not_taken_for_that_to_the_next_request(hive):
    with (
        Relay(hive.port, "select 1", answer=0) as relay,
        closing(dialects.connect(loaded(hadoop.Hive(relay.port).connection()), Stop())) as session,
    ):
        session.wire.wait_at_most(0.1)
        with pytest.raises(SessionLost, match="did not answer in time"):
            session.fetch("select 1")
        relay.release()
        session.wire.wait_at_most(60)
        with pytest.raises(SessionLost):
            session.fetch("select 2")


def test_a_fault_of_the_server_is_not_blamed_on_a_row(hive, cluster, url, name):
    hive(f"create table {name} (a string) stored as parquet location '/{name}'")
    cluster.call("PUT", f"/{name}", "SETQUOTA", namespacequota=1)
    flow = grid("a", ["x"]), step("TableOutput", connection="hive", table=name), step("Dummy")
    handling = {"source_step": "TableOutput", "target_step": "Dummy"}
    assert "quota" in error(*flow, errors=[handling], connections=[hive.connection()])
    with closing(dialects.connect(loaded(hive.connection()), Stop())) as session, pytest.raises(SessionLost):
        session._call("CloseSession", session.driver.sessionHandle)  # as after the server's idle timeout
        session.execute("select 1")


def test_a_value_may_be_larger_than_thrift_allows_by_default(hive):
    with closing(dialects.connect(loaded(hive.connection()), Stop())) as session:
        assert len(session.fetch("select repeat('x', 17000000)")[0].values.item()) == 17_000_000


def test_over_http_a_refusal_is_reported_and_no_proxy_sees_the_login(monkeypatch):
    def refuse(server):
        with server.accept()[0] as client:
            client.sendall(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 9\r\n\r\nbad login")
            while client.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        threading.Thread(target=refuse, args=[server], daemon=True).start()
        connection = hadoop.Hive(server.getsockname()[1]).connection(database="ods;transportMode=http")
        assert "HTTP 401 Unauthorized" in error(query("select 1"), connections=[connection])


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setenv("PYKITCHEN_NETWORK_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(KettleError, match="Cannot connect"):
        dialects.connect(loaded(hadoop.Hive(silent.getsockname()[1]).connection()), Stop())


@pytest.mark.parametrize(
    ("kind", "database", "mechanism"),
    [
        ("HIVE2", "ods", "PLAIN"),
        ("HIVE2", "ods;auth=noSasl", ""),
        ("HIVE2", "ods;principal=hive/_HOST@REALM", "GSSAPI"),
        ("IMPALA", "ods", ""),
        ("IMPALA", "ods;auth=ldap", "PLAIN"),
        ("IMPALASIMBA", "ods;AuthMech=3", "PLAIN"),
        ("SPARKSIMBA", "ods;AuthMech=1;KrbServiceName=spark", "GSSAPI"),
    ],
)
def test_the_login_follows_the_jdbc_options(kind, database, mechanism):
    route = Route.of(loaded({"type": kind, "database": database + "?mapred.job.name=a"}))
    assert (route.database, route.mechanism, route.configuration) == ("ods", mechanism, {"mapred.job.name": "a"})


def test_a_password_is_offered_as_ldap_asks_and_its_refusal_is_reported():
    heard = []

    def refuse(server):
        with server.accept()[0] as client, client.makefile("rb") as stream:
            heard.extend(stream.read(int.from_bytes(stream.read(5)[1:])) for _ in range(2))
            client.sendall(b"\3\0\0\0\x09bad login")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=refuse, args=[server], daemon=True).start()
        message = error(query("select 1"), connections=[hadoop.Hive(server.getsockname()[1]).connection()])
    assert heard == [b"PLAIN", f"\0{USER}\0{PASSWORD}".encode()]
    assert "bad login" in message and PASSWORD not in message


def test_an_answer_that_is_not_http_is_reported():
    def answer(server):
        with server.accept()[0] as client:
            client.sendall(b"something else\r\n")
            while client.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(KettleError, match="Check the address"):
        threading.Thread(target=answer, args=[server], daemon=True).start()
        settings = hadoop.Hive(server.getsockname()[1]).connection() | {"database": "ods;transportMode=http"}
        dialects.connect(loaded(settings), Stop())


def test_an_unknown_option_is_refused():
    with pytest.raises(Unsupported, match="servicediscoverymode"):
        Hive.check(loaded({"type": "HIVE2", "database": ";serviceDiscoveryMode=zooKeeper"}))
