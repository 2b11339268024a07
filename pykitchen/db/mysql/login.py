"""PyMySQL's arguments for a connection, with the options of Connector/J and of MariaDB's connector."""

import ssl
from enum import Enum, auto
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pymysql.constants import CLIENT

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.db import options
from pykitchen.model.connection import Connection

_HONOURED = """
    allowLoadLocalInfile allowLocalInfile allowMultiQueries blobsAreStrings connectTimeout connectionCollation
    connectionTimeZone createDatabaseIfNotExist disableSslHostnameVerification enabledSslProtocolSuites
    enabledTLSProtocols forceConnectionTimeZoneToSession functionsNeverReturnBlobs initSql jdbcCompliantTruncation
    localSocket localSocketAddress preserveInstants requireSSL rewriteBatchedStatements sendFractionalSeconds
    serverRSAPublicKeyFile serverSslCert serverTimezone sessionVariables socketTimeout sslMode ssl_ca ssl_cert ssl_key
    tinyInt1isBit tlsVersions transactionIsolation trustServerCertificate useAffectedRows useConfigs useCursorFetch
    useFractionalSeconds useLegacyDatetimeCode useSSL useServerPrepStmts useTimezone verifyServerCertificate
    yearIsDateType zeroDateTimeBehavior
    characterEncoding charset
    """.split()  # noqa: SIM905
"""The last two name the wire's character set. Ours is utf8mb4, which carries the text of all."""
_REFUSED = """
    authenticationPlugins connectionLifecycleInterceptors credentialType disabledAuthenticationPlugins dnsSrv maxRows
    padCharsWithSpace password2 pipe propertiesTransform queryInterceptors restrictedAuth sharedMemory socketFactory
    socksProxyHost statementInterceptors tlsSocketType useBlobToStoreUTF8OutsideBMP useGmtMillisForDatetimes
    useOldUTF8Behavior
    """.split()  # noqa: SIM905
_KEY_STORES = ("clientCertificateKeyStoreUrl", "keyStore", "trustCertificateKeyStoreUrl", "trustStore")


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


def check(connection: Connection) -> None:
    options.refuse(connection, _REFUSED)
    options.refuse_unread(connection, _HONOURED)
    if tls_mode(connection) != Tls.OFF:
        options.refuse(connection, _KEY_STORES)
    if connection.type == "MARIADB" and connection.option("timezone").lower() != "disable":
        options.refuse(connection, ["timezone"])
    options.isolation(connection, "transactionIsolation")
    wall_clock_zone(connection)


def arguments(connection: Connection) -> dict[str, Any]:
    mode = tls_mode(connection)
    wait = options.seconds(connection, "socketTimeout", 0.001)
    return {
        "host": connection.host or "localhost",
        "port": options.port(connection, 3306),
        "unix_socket": connection.option("localSocket") if connection.type == "MARIADB" else None,
        "bind_address": connection.option("localSocketAddress") or None,
        "database": None if connection.switch("createDatabaseIfNotExist") else connection.database or None,
        "server_public_key": _server_key(connection),
        "user": connection.user,
        "password": connection.password.encode(),
        "charset": "utf8mb4",
        "autocommit": None,
        "client_flag": _flags(connection),
        "connect_timeout": options.seconds(connection, "connectTimeout", 0.001) or options.LOGIN_SECONDS,
        "read_timeout": wait,
        "write_timeout": wait,
        **({"ssl_disabled": True} if mode == Tls.OFF else {"ssl": _context(connection, mode)}),
    }


def _flags(connection: Connection) -> int:
    flags = 0
    if not connection.switch("useAffectedRows"):
        flags |= CLIENT.FOUND_ROWS
    if connection.switch("allowMultiQueries"):
        flags |= CLIENT.MULTI_STATEMENTS
    if sends_files(connection):
        flags |= CLIENT.LOCAL_FILES
    return flags


def sends_files(connection: Connection) -> bool:
    return connection.switch("allowLoadLocalInfile", True) and connection.switch("allowLocalInfile", True)


def _server_key(connection: Connection) -> bytes | None:
    """The key under which the password is sent, where the server may not be asked for it."""
    name = connection.option("serverRSAPublicKeyFile")
    return Path(name).read_bytes() if name else None


def is_like_3_0(connection: Connection) -> bool:
    """Of Connector/J's bundles of options, only this one changes results."""
    return "3-0-Compat" in connection.option("useConfigs")


def named_zone(connection: Connection) -> str:
    name = unquote(connection.option("connectionTimeZone") or connection.option("serverTimezone")).strip()
    return "" if name.upper() == "LOCAL" else name


@system.remembered
def wall_clock_zone(connection: Connection) -> str:
    """The zone in which the server's dates with a time are meant; blank for ours."""
    legacy = connection.switch("useLegacyDatetimeCode") and not connection.switch("useTimezone")
    if legacy or not connection.switch("preserveInstants", connection.type != "MARIADB"):
        return ""
    if named_zone(connection).upper() == "SERVER":
        raise options.unsupported(connection, "The time zone SERVER")
    return named_zone(connection)


def tls_mode(connection: Connection) -> Tls:
    implied = Tls.IF_OFFERED
    if connection.option("useSSL") and not connection.switch("useSSL"):
        implied = Tls.OFF
    elif connection.type == "MARIADB" and connection.switch("useSSL"):
        implied = Tls.REQUIRED if connection.switch("trustServerCertificate") else Tls.TRUSTED_NAME
    elif connection.switch("requireSSL"):
        implied = Tls.REQUIRED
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
    authority = connection.option("ssl_ca") or connection.option("serverSslCert")
    own = connection.option("ssl_cert")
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
    versions = map(connection.option, ("tlsVersions", "enabledTLSProtocols", "enabledSslProtocolSuites"))
    if "TLSv1.3" in map(str.strip, versions):
        context.minimum_version = ssl.TLSVersion.TLSv1_3
    return context
