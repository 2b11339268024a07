"""Databases that are reached through their SQLAlchemy dialects, at a URL made from the file's own settings."""

from typing import ClassVar

import sqlalchemy

from pykitchen.core.errors import MissingExtra, Unsupported
from pykitchen.db import options
from pykitchen.db.generic.session import Generic
from pykitchen.db.jdbc_escapes import STANDARD_FORMS, Escapes
from pykitchen.db.table import Table
from pykitchen.model.connection import Connection

_FIREBIRD_FUNCTIONS = {
    "curdate()": "CURRENT_DATE",
    "curtime()": "CURRENT_TIME",
    "ifnull(_,_)": "COALESCE({0},{1})",
    "lcase(_)": "LOWER({0})",
    "length(_)": "CHAR_LENGTH(TRIM(TRAILING FROM {0}))",
    "log(_)": "LN({0})",
    "now()": "CURRENT_TIMESTAMP",
    "substring(_,_,_)": "SUBSTRING({0} FROM {1} FOR {2})",
    "ucase(_)": "UPPER({0})",
    "user()": "USER",
}


class KnownUrl(Generic):
    scheme: ClassVar[str]
    usual_port: ClassVar[int]
    honoured: ClassVar[tuple[str, ...]]
    refused: ClassVar[str]
    """A pattern for the names of the options that change results or security."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        options.refuse_like(connection, cls.refused, cls.honoured)
        super().check(connection)

    @classmethod
    def url(cls, connection: Connection) -> sqlalchemy.URL:
        address = connection.host or "localhost", options.port(connection, cls.usual_port), connection.database
        return sqlalchemy.URL.create(cls.scheme, connection.user, connection.password, *address, cls._query(connection))

    @classmethod
    def _query(cls, connection: Connection) -> dict[str, str]:
        raise NotImplementedError

    @classmethod
    def _without_driver(cls, connection: Connection, error: Exception) -> Unsupported:
        return MissingExtra(cls.__name__, cls.__name__.lower())

    def truncate(self, table: Table) -> None:
        """Firebird has no TRUNCATE, and DB2's has to be the first statement of its transaction."""
        self.execute(f"DELETE FROM {table.sql}")


class DB2(KnownUrl):
    scheme = "db2+ibm_db"
    usual_port = 50000
    honoured = ("currentSchema",)
    refused = f"{options.SECURITY}|^current|specialRegisters|readOnly|isolation|decimal|(date|time|timestamp)Format"

    @classmethod
    def _query(cls, connection: Connection) -> dict[str, str]:
        """The dialect pastes the values into a list that `;` separates."""
        schema = connection.option("currentSchema")
        if ":" in connection.database:
            raise options.unsupported(connection, "An option behind the database's name")
        if ";" in "".join((connection.host, connection.database, connection.user, connection.password, schema)):
            raise Unsupported(f"The DB2 driver takes no ; in the login of the connection [{connection.name}]")
        return {"CONNECTTIMEOUT": str(options.LOGIN_SECONDS), **({"CURRENTSCHEMA": schema} if schema else {})}


class Firebird(KnownUrl):
    scheme = "firebird+firebird"
    usual_port = 3050
    escapes = Escapes(
        STANDARD_FORMS, {"call": "EXECUTE PROCEDURE {name} {arguments}"}, _FIREBIRD_FUNCTIONS, {"concat": "||"}
    )
    honoured = ("encoding", "lc_ctype", "roleName")
    refused = f"{options.SECURITY}|crypt|charSet|dialect|role|isolation|transaction|timeZone|bind"

    @classmethod
    def _query(cls, connection: Connection) -> dict[str, str]:
        charset = connection.option("encoding") or connection.option("lc_ctype") or "UTF8"
        return {"charset": charset, **({"role": role} if (role := connection.option("roleName")) else {})}
