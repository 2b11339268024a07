import shutil
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError, LoadError, Unsupported
from pykitchen.db import dialects
from tests.support import servers
from tests.support.kettle import grid, rows, run, step, transformation, tuples
from tests.support.servers import PASSWORD, USER, Database


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (
            "jdbc:postgresql://h:6/d?ssl&currentSchema=a",
            ("POSTGRESQL", "h", "6", "d", {"ssl": "true", "currentSchema": "a"}),
        ),
        (
            "jdbc:mysql://[::1]/d?serverTimezone=GMT%2B8&user=u",
            ("MYSQL", "::1", "-1", "d", {"serverTimezone": "GMT+8"}),
        ),
        ("jdbc:sqlite:/data/a.db", ("SQLITE", "", "-1", "/data/a.db", {})),
        ("jdbc:oracle:thin:@//h:1521/svc", ("ORACLE", "", "-1", "//h:1521/svc", {})),
        (
            "jdbc:sqlserver://h\\i;databaseName={a;b};encrypt=no",
            ("MSSQLNATIVE", "h\\i", "-1", "a;b", {"encrypt": "no"}),
        ),
        ("jdbc:jtds:sqlserver://h:9/d;domain=x", ("MSSQL", "h", "9", "d", {"domain": "x"})),
        ("jdbc:hive2://h:10000/d;auth=noSasl", ("HIVE2", "h", "10000", "d", {"auth": "noSasl"})),
        ("jdbc:impala://h:21050;AuthMech=3", ("IMPALA", "h", "21050", "", {"AuthMech": "3"})),
        ("jdbc:kingbase8://h/d", ("KINGBASEES", "h", "-1", "d", {})),
    ],
)
def test_jdbc_urls(defined, url, expected):
    c = dialects.resolved(defined(Database("GENERIC", "", None).connection(attributes={"CUSTOM_URL": url})))
    assert (c.type, c.host, c.port, c.database, c.options) == expected


@pytest.mark.parametrize(
    "tags",
    [
        Database("SAPR3", "d", None).connection("My DB"),
        Database("H2", "d", None).connection("My DB", access="ODBC"),
        Database("DB2", "d", None).connection("My DB", {"EXTRA_OPTION_DB2.sslConnection": "true"}),
        Database("MYSQL", "d", None).connection("My DB", {"EXTRA_OPTION_MYSQL.trustCertificateKeyStoreUrl": "x"}),
        Database("ORACLE", "d", None).connection("My DB", {"EXTRA_OPTION_ORACLE.oracle.net.encryption_client": "x"}),
        Database("MSSQLNATIVE", "d", None).connection("My DB", {"EXTRA_OPTION_MSSQLNATIVE.encrypt": "true"}),
    ],
)
def test_what_is_unsupported_names_the_way_round(defined, tags):
    with pytest.raises(Unsupported, match="PYKITCHEN_DB_URL_MY_DB") as refusal:
        dialects.check(defined(tags))
    assert "secret" not in str(refusal.value)


def test_jndi_names_are_looked_up(postgresql):
    Path("simple-jndi").mkdir()
    url = f"jdbc:postgresql://127.0.0.1:{postgresql.port}/{postgresql.name}"
    Path("simple-jndi/jdbc.properties").write_text(f"x/url={url}\nx/user={USER}\nx/password={PASSWORD}")
    connection = {"name": "db", "type": "ORACLE", "access": "JNDI", "database": "x"}
    assert rows(step("TableInput", connection="db", sql="select 1"), connections=[connection]) == [(1,)]


@pytest.mark.parametrize("scheme", ["postgresql", "postgresql+pg8000", "mysql", "sqlite", "sqlite+pysqlite"])
def test_a_connection_can_be_pointed_at_any_url(request, monkeypatch, scheme):
    db = request.getfixturevalue(scheme.partition("+")[0])
    monkeypatch.setenv("PYKITCHEN_DB_URL_DB", f"{scheme}://{f'127.0.0.1:{db.port}' if db.port else ''}/{db.name}")
    connections = [Database("DB2", "elsewhere", None).connection()]
    create = step("ExecSQL", connection="db", sql="create table t (id int primary key, s varchar(9))")
    data = grid("id:Integer, s", [(1, "50%"), (1, "again"), (2, None)])
    load = step("TableOutput", connection="db", table="t", ignore_errors=True)
    assert run(transformation(create, connections=connections)).ok
    assert run(transformation(data, load, connections=connections)).ok
    query = step(
        "TableInput", connection="db", sql="select * from t where id >= ? or s like '%:x?' order by id", lookup="grid"
    )
    assert rows(grid("n:Integer", [1]), query, connections=connections) == [(1, "50%"), (2, None)]


@pytest.mark.parametrize(
    ("url", "message"),
    [("nonsense", "no SQLAlchemy URL"), ("nodb://h/d?ssl=1", "have to be installed"), ("mysql://h/d", "secured")],
)
def test_a_bad_override_is_refused(monkeypatch, url, message):
    monkeypatch.setenv("PYKITCHEN_DB_URL_DB", url)
    connection = Database("POSTGRESQL", "d", None).with_options(ssl="true")
    with pytest.raises(LoadError, match=message):
        run(transformation(step("TableInput", connection="db", sql="select 1"), connections=[connection]))


@pytest.mark.parametrize("type", ["GREENPLUM", "KINGBASEES", "REDSHIFT"])
def test_relatives_of_postgresql(postgresql, type):
    postgresql("create table t (id int, s text)")
    backslashes = {"SQL_CONNECT": "set standard_conforming_strings = off"} if type == "REDSHIFT" else {}
    connections, data = [postgresql.connection(type=type, attributes=backslashes)], [(-1, "it's \\"), (2, None)]
    assert run(
        transformation(
            grid("id:Integer, s", data), step("TableOutput", connection="db", table="t"), connections=connections
        )
    ).ok
    assert rows(step("TableInput", connection="db", sql="select * from t order by id"), connections=connections) == data


def test_mysql_times_are_those_of_the_server_time_zone(mysql):
    mysql("create table s (at datetime)", "create table t like s", "insert into s values ('2024-01-01 08:00')")
    steps = step("TableInput", connection="db", sql="select * from s"), step("TableOutput", connection="db", table="t")
    connection = mysql.with_options(serverTimezone="GMT%2B8")
    assert tuples(run(transformation(*steps, step("RowsToResult"), connections=[connection]))) == [
        (datetime(2024, 1, 1),)
    ]
    assert mysql("select * from t") == mysql("select * from s")


def test_a_demand_for_tls_fails_on_a_server_without_it(server, connect):
    with pytest.raises(KettleError, match="SSL"):
        connect(
            server.with_options(**{"sslmode": "require"} if server.type == "POSTGRESQL" else {"requireSSL": "true"})
        )


@pytest.fixture(scope="module")
def secured():
    """Both servers, with a certificate for 127.0.0.1 that signs itself."""
    with tempfile.TemporaryDirectory() as folder:
        key, certificate = Path(folder, "key.pem"), Path(folder, "certificate.pem")
        make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        openssl = servers.program("openssl", "apt-get install openssl")
        subprocess.run([openssl, *make.split(), "-keyout", key, "-out", certificate], check=True, **servers.QUIET)
        key.chmod(0o600)
        if key.stat().st_uid == 0:
            for path in (folder, key):
                shutil.chown(path, "nobody")
        with (
            servers.postgresql("ssl=on", f"ssl_cert_file={certificate}", f"ssl_key_file={key}") as postgresql,
            servers.mariadb(f"--ssl-cert={certificate}", f"--ssl-key={key}") as mysql,
        ):
            yield (
                Database("POSTGRESQL", "postgres", None, postgresql),
                Database("MYSQL", "mysql", None, mysql),
                certificate,
            )


@pytest.mark.parametrize(
    ("type", "options", "encrypted"),
    [
        ("POSTGRESQL", "sslmode=disable", False),
        ("POSTGRESQL", "sslmode=require", True),
        ("POSTGRESQL", "ssl=true", None),
        ("POSTGRESQL", "ssl=true sslfactory=org.postgresql.ssl.NonValidatingFactory", True),
        ("POSTGRESQL", "ssl=true sslrootcert=CA", True),
        ("POSTGRESQL", "sslmode=verify-full sslrootcert=CA server=localhost", None),
        ("MYSQL", "", True),
        ("MYSQL", "useSSL=false", False),
        ("MYSQL", "useSSL=true", True),
        ("MYSQL", "useSSL=true verifyServerCertificate=true", None),
        ("MYSQL", "sslMode=VERIFY_IDENTITY ssl_ca=CA", True),
        ("MYSQL", "sslMode=VERIFY_IDENTITY ssl_ca=CA server=localhost", None),
        ("MYSQL", "sslMode=VERIFY_CA ssl_ca=CA server=localhost", True),
        ("MARIADB", "useSsl=true", None),
        ("MARIADB", "useSsl=true serverSslCert=CA", True),
        ("MARIADB", "useSsl=true trustServerCertificate=true", True),
    ],
)
def test_tls(secured, connect, type, options, encrypted):
    """None: the certificate has to be refused."""
    postgresql, mysql, certificate = secured
    given = dict(pair.split("=") for pair in options.replace("=CA", f"={certificate}").split())
    host = given.pop("server", "127.0.0.1")
    tags = (postgresql if type == "POSTGRESQL" else mysql).with_options(type, **given) | {"server": host}
    if encrypted is None:
        with pytest.raises(KettleError, match="certificate"):
            connect(tags)
        return
    session = connect(tags)
    if type == "POSTGRESQL":
        assert session.driver.info.ssl_in_use is encrypted
    else:
        assert bool(session.cells("show status like 'Ssl_cipher'").rows[0][1]) is encrypted
        assert len(session.fetch("select seq from seq_1_to_50000")) == 50000
