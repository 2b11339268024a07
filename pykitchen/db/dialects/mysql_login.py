"""PyMySQL's arguments for a connection, with the options of Connector/J and of MariaDB's connector."""

import ssl
from enum import Enum, auto
from typing import Any
from urllib.parse import unquote

from pymysql.constants import CLIENT

from pykitchen.db import options
from pykitchen.errors import KettleError
from pykitchen.model.connection import Connection

HONOURED = """
    allowLoadLocalInfile allowLocalInfile allowMultiQueries connectTimeout connectionCollation connectionTimeZone
    disableSslHostnameVerification enabledTLSProtocols jdbcCompliantTruncation requireSSL serverSslCert serverTimezone
    sessionVariables socketTimeout sslMode ssl_ca ssl_cert ssl_key tinyInt1isBit tlsVersions trustServerCertificate
    useAffectedRows useLegacyDatetimeCode useSSL useTimezone verifyServerCertificate zeroDateTimeBehavior
    """.split()  # noqa: SIM905
TUNING = """
    allowPublicKeyRetrieval cachePrepStmts cacheResultSetMetadata cacheServerConfiguration collation_connection
    dontTrackOpenResources elideSetAutoCommits interactiveClient maintainTimeStats maxAllowedPacket
    netTimeoutForStreamingResults net_write_timeout nullCatalogMeansCurrent nullNamePatternMatchesAll
    prepStmtCacheSize prepStmtCacheSqlLimit transformedBitIsBoolean useBulkStmts useInformationSchema
    useJDBCCompliantTimezoneShift useLocalSessionState useLocalTransactionState useOldAliasMetadataBehavior
    net-read-timeout net-write-timeout net_read_timeout yearIsDateType
    """.split()  # noqa: SIM905


class Tls(Enum):
    OFF = auto()
    IF_OFFERED = auto()
    REQUIRED = auto()
    TRUSTED_CERTIFICATE = auto()
    TRUSTED_NAME = auto()


_MODES = {
    **dict.fromkeys(("disabled", "disable"), Tls.OFF),
    "preferred": Tls.IF_OFFERED,
    **dict.fromkeys(("required", "trust"), Tls.REQUIRED),
    "verifyca": Tls.TRUSTED_CERTIFICATE,
    **dict.fromkeys(("verifyidentity", "verifyfull"), Tls.TRUSTED_NAME),
}


def arguments(connection: Connection) -> dict[str, Any]:
    flags = CLIENT.FOUND_ROWS * (not connection.switch("useAffectedRows"))
    flags |= CLIENT.MULTI_STATEMENTS * connection.switch("allowMultiQueries")
    flags |= CLIENT.LOCAL_FILES * sends_files(connection)
    mode, wait = tls_mode(connection), options.seconds(connection, "socketTimeout", 0.001)
    return {
        "host": connection.host or "localhost",
        "port": options.port(connection, 3306),
        "database": connection.database or None,
        "user": connection.user,
        "password": connection.password.encode(),
        "charset": "utf8mb4",
        "autocommit": None,
        "client_flag": flags,
        "connect_timeout": options.seconds(connection, "connectTimeout", 0.001) or options.LOGIN_SECONDS,
        "read_timeout": wait,
        "write_timeout": wait,
        **({"ssl_disabled": True} if mode == Tls.OFF else {"ssl": _context(connection, mode)}),
    }


def sends_files(connection: Connection) -> bool:
    return connection.switch("allowLoadLocalInfile", True) and connection.switch("allowLocalInfile", True)


def settings(connection: Connection) -> str:
    """The statement that sets a session up as the JDBC drivers do. They too turn cut values into errors."""
    collation = connection.option("connectionCollation")
    wanted = ["NAMES utf8mb4" + (f" COLLATE {collation}" if collation.startswith("utf8mb4_") else ""), "autocommit = 1"]
    wanted.append("net_write_timeout = 86400")  # a slow step may keep a read waiting
    if connection.switch("jdbcCompliantTruncation", True):
        wanted.append("sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_TRANS_TABLES')")
    if variables := unquote(connection.option("sessionVariables")):
        wanted.append(variables)
    return "SET " + ", ".join(wanted)


def wall_clock_zone(connection: Connection) -> str:
    """The zone in which the server's times are meant; blank for ours."""
    name = unquote(connection.option("connectionTimeZone") or connection.option("serverTimezone")).strip()
    if name.upper() == "SERVER":
        raise options.unsupported(connection, "The time zone SERVER")
    legacy = connection.switch("useLegacyDatetimeCode") and not connection.switch("useTimezone")
    return "" if legacy or connection.type == "MARIADB" or name.upper() == "LOCAL" else name


def tls_mode(connection: Connection) -> Tls:
    implied = Tls.OFF if connection.option("useSSL") else Tls.IF_OFFERED
    if connection.switch("useSSL") or connection.switch("requireSSL"):
        checks = connection.type == "MARIADB" and not connection.switch("trustServerCertificate")
        implied = Tls.TRUSTED_NAME if checks else Tls.REQUIRED
    if implied in (Tls.IF_OFFERED, Tls.REQUIRED) and connection.switch("verifyServerCertificate"):
        implied = Tls.TRUSTED_CERTIFICATE
    if connection.option("ssl_ca") or (connection.option("serverSslCert") and implied != Tls.OFF):
        implied = Tls.TRUSTED_NAME
    if implied == Tls.TRUSTED_NAME and connection.switch("disableSslHostnameVerification"):
        implied = Tls.TRUSTED_CERTIFICATE
    return options.choice(connection, "sslMode", _MODES, implied)


def _context(connection: Connection, mode: Tls) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = mode == Tls.TRUSTED_NAME
    authority, own = connection.option("ssl_ca") or connection.option("serverSslCert"), connection.option("ssl_cert")
    try:
        if mode in (Tls.IF_OFFERED, Tls.REQUIRED):
            context.verify_mode = ssl.CERT_NONE
        elif authority:
            context.load_verify_locations(authority)
        else:
            context.load_default_certs()
        if own:
            context.load_cert_chain(own, connection.option("ssl_key") or None)
    except OSError as error:
        files = ", ".join(filter(None, (authority, own)))
        raise KettleError(f"The certificates of [{connection.name}] cannot be read from {files}: {error}") from None
    if (connection.option("tlsVersions") or connection.option("enabledTLSProtocols")).strip() == "TLSv1.3":
        context.minimum_version = ssl.TLSVersion.TLSv1_3
    return context
