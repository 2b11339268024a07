"""The JDBC URL that Kettle makes of a connection's settings."""

from collections.abc import Callable, Mapping

from pykitchen.db.bridge.kinds import Kind
from pykitchen.model import passwords
from pykitchen.model.connection import Connection

_AZURE_LOGINS = {
    "Azure Active Directory - Password": "ActiveDirectoryPassword",
    "Azure Active Directory - Universal With MFA": "ActiveDirectoryInteractive",
    "Azure Active Directory - Integrated": "ActiveDirectoryIntegrated",
}


def url_of(connection: Connection, kind: Kind) -> str:
    """Without the options that the user has entered."""
    own = {option: connection.attribute(code) for option, code in kind.attributes.items()}
    form = _FORMS.get(kind.type, _filled)
    return with_options(form(connection, kind), own, kind)


def with_options(url: str, options: Mapping[str, str], kind: Kind) -> str:
    """Blank ones are left out."""
    if not kind.option_signs:
        return url
    first = kind.option_signs[0]
    other = kind.option_signs[1]
    for name, value in options.items():
        if value:
            url += f"{other if '=' in url else first}{name}={value}"
    return url


def _filled(connection: Connection, kind: Kind) -> str:
    host = connection.host.strip()
    port = _port(connection)
    form = kind.local_url if kind.local_url and not host else kind.url
    return form.format(
        host=host,
        port=port or kind.port,
        address=f"{host}:{port}" if port else host,
        database=connection.database,
        server=connection.server_name,
    )


def _port(connection: Connection) -> str:
    given = connection.port.strip() or connection.attribute("PORT_NUMBER")
    return "" if given == "-1" else given


def _azure(connection: Connection, kind: Kind) -> str:
    own = {"authentication": _AZURE_LOGINS.get(connection.attribute("jdbcAuthMethod"), "")}
    if connection.flag("azureAlwaysEncryptionEnabled"):
        own["columnEncryptionSetting"] = "Enabled"
        own["keyVaultProviderClientId"] = connection.attribute("azureClientSecretId")
        own["keyVaultProviderClientKey"] = connection.attribute("azureClientSecretKey")
    return with_options(_filled(connection, kind), own, kind)


def _h2(connection: Connection, kind: Kind) -> str:
    return _filled(connection.but(host="") if connection.database.startswith("mem:") else connection, kind)


def _impala(connection: Connection, kind: Kind) -> str:
    url = _filled(connection, kind)
    names_login = "auth=" in url or "principal=" in url or connection.option("auth") or connection.option("principal")
    return url if names_login else f"{url};auth=noSasl"


def _oracle(connection: Connection, kind: Kind) -> str:
    """The database is a SID, `:SID` or `/service`. Without a host it is a descriptor, an address or a TNS name."""
    host = connection.host.strip()
    port = _port(connection) or kind.port
    database = connection.database.strip()
    if connection.access.upper() == "OCI":
        address = f"(address=(host={host})(protocol=tcp)(port={port}))"
        described = f"(description={address}(connect_data=(sid={database})))"
        return f"jdbc:oracle:oci:@{described if host else database}"
    if database.startswith(("/", ":")):
        return f"jdbc:oracle:thin:@{host}:{port}{database}"
    return _filled(connection.but(host="") if database.startswith("(") else connection, kind)


def _redshift(connection: Connection, kind: Kind) -> str:
    url = _filled(connection, kind)
    method = connection.attribute("jdbcAuthMethod")
    if method == "Profile":
        own = {"Profile": connection.attribute("iamProfileName")}
    elif method == "IAM Credentials":
        own = {
            "AccessKeyID": connection.attribute("iamAccessKeyId"),
            "SecretAccessKey": passwords.decrypt(connection.attribute("iamSecretAccessKey")),
            "SessionToken": connection.attribute("iamSessionToken"),
        }
    else:
        return url
    return with_options(url.replace("://", ":iam://", 1), own, kind)


def _simba(connection: Connection, kind: Kind) -> str:
    """The kind of login follows from what is given for it."""
    url = _filled(connection, kind)
    if "authmech=" in url.lower() or connection.option("AuthMech"):
        return url
    if connection.option("KrbHostFQDN") and connection.option("KrbServiceName"):
        return f"{url};AuthMech=1"
    if not connection.user:
        return f"{url};AuthMech=0"
    return f"{url};AuthMech={3 if connection.password else 2}"


def _snowflake(connection: Connection, kind: Kind) -> str:
    account, dot, _ = connection.host.strip().partition(".")
    whole = connection if dot else connection.but(host=f"{account}.snowflakecomputing.com")
    return with_options(_filled(whole, kind), {"account": account}, kind)


def _sql_server(connection: Connection, kind: Kind) -> str:
    own = {
        "integratedSecurity": str(connection.flag("MSSQLUseIntegratedSecurity")).lower(),
        "instanceName": connection.option("instance"),
    }
    return with_options(_filled(connection, kind), own, kind)


def _teradata(connection: Connection, kind: Kind) -> str:
    port = "" if connection.option("DBS_PORT") else _port(connection)
    return with_options(_filled(connection, kind), {"DATABASE": connection.database, "DBS_PORT": port}, kind)


_FORMS: dict[str, Callable[[Connection, Kind], str]] = {
    "AZURESQLDB": _azure,
    "H2": _h2,
    "IMPALA": _impala,
    "IMPALASIMBA": _simba,
    "MSSQLNATIVE": _sql_server,
    "ORACLE": _oracle,
    "REDSHIFT": _redshift,
    "SNOWFLAKEHV": _snowflake,
    "SPARKSIMBA": _simba,
    "TERADATA": _teradata,
}
