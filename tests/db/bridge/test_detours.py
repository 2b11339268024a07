"""A server that is beyond our own driver is tried with the user's. Stand-ins for those drivers lead to H2."""

import os
import socketserver
import struct
import threading
import zipfile
from contextlib import contextmanager

import oracledb
import pytest

from pykitchen.core.errors import KettleError
from pykitchen.db.errors import CannotConnect
from pykitchen.jvm import compiler
from tests.support import tds
from tests.support.servers import Database

STAND_IN = """
package %s;
import java.sql.*;
import java.util.Properties;
public class %s implements java.sql.Driver {
    public Connection connect(String url, Properties given) throws SQLException {
        Connection connection = new org.h2.Driver().connect("jdbc:h2:mem:", new Properties());
        connection.createStatement().execute("SET @url = '" + url + "'");
        return connection;
    }
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties given) {
        return new DriverPropertyInfo[] {new DriverPropertyInfo("SSL", "off")};
    }
    public boolean acceptsURL(String url) { return true; }
    public int getMajorVersion() { return 1; }
    public int getMinorVersion() { return 0; }
    public boolean jdbcCompliant() { return false; }
    public java.util.logging.Logger getParentLogger() { return null; }
}
"""
CLASSES = {"Driver": "net.sourceforge.jtds.jdbc", "OracleDriver": "oracle.jdbc.driver"}


@pytest.fixture
def stand_ins(jars, setting, tmp_path):
    sources = {name: STAND_IN % (package, name) for name, package in CLASSES.items()}
    classes = compiler.compiled(sources, (tmp_path / jars[0],))
    with zipfile.ZipFile("drivers.jar", "w") as jar:
        for file in classes.rglob("*.class"):
            jar.write(file, file.relative_to(classes))
    setting("PYKITCHEN_JAVA_LIB", os.pathsep.join([str(tmp_path / "drivers.jar"), jars[0]]))


@pytest.fixture
def oracle_says(monkeypatch):
    """Lets each login fail with a message. Gives the logins that were tried."""

    def fail_with(message):
        tried = []

        def log_in(**arguments):
            tried.append(arguments)
            raise oracledb.DatabaseError(message)

        monkeypatch.setattr(oracledb, "connect", log_in)
        return tried

    return fail_with


class _OldTls(socketserver.BaseRequestHandler):
    """Wants TLS for the login, and hangs up at a version that it does not know."""

    def handle(self):
        self.request.recv(4096)
        answer = struct.pack(">BHHBHHB", 0, 11, 6, 1, 17, 1, 0xFF) + bytes([10, 0, 0, 0, 0, 0, 0])
        self.request.sendall(struct.pack(">BBH4x", 4, 1, len(answer) + 8) + answer)
        self.request.recv(4096)


class _WrongPassword(tds._Session):
    def _answer(self, kind, request):
        answer = super()._answer(kind, request)
        return self._error(18456, "Falha de logon") if kind == tds._LOGIN else answer


@contextmanager
def sql_server(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Database("MSSQL", "d", None, server.server_address[1])
        server.shutdown()


def url_of(session):
    return session.fetch("select @url")[0].values[0]


ORACLE = Database("ORACLE", "sid", None, 1521).connection()


@pytest.mark.parametrize("code", ["DPY-3010", "DPY-3015", "DPY-3001"])
def test_an_old_oracle_is_reached_by_jdbc_from_then_on(stand_ins, oracle_says, connect, code):
    tried = oracle_says(f"{code}: not supported in thin mode")
    assert [url_of(connect(ORACLE)) for _ in range(2)] == ["jdbc:oracle:thin:@127.0.0.1:1521:sid"] * 2
    assert len(tried) == 1


def test_without_the_jar_the_failure_names_it(oracle_says, connect):
    oracle_says("DPY-3010: connections to this database server version are not supported")
    with pytest.raises(CannotConnect, match=r"DPY-3010.* needs the JDBC driver oracle\.jdbc\.driver\.OracleDriver"):
        connect(ORACLE)


def test_a_sql_server_with_old_tls_is_reached_by_jdbc(stand_ins, connect):
    with sql_server(_OldTls) as server:
        assert url_of(connect(server.connection())) == f"jdbc:jtds:sqlserver://127.0.0.1:{server.port}/d"
        assert url_of(connect(server.with_options(ssl="require"))).endswith("/d;ssl=require")


def test_a_detour_never_drops_a_demand_for_tls(stand_ins, connect):
    with sql_server(_OldTls) as server, pytest.raises(KettleError, match="encrypt, which the JDBC driver"):
        connect(server.with_options(encrypt="true", trustServerCertificate="true"))


def test_a_wrong_password_is_not_tried_again(stand_ins, oracle_says, connect):
    oracle_says("ORA-01017: invalid username/password; logon denied")
    with pytest.raises(CannotConnect, match="ORA-01017"):
        connect(ORACLE)
    with sql_server(_WrongPassword) as server, pytest.raises(CannotConnect, match="Falha de logon"):
        connect(server.connection())
