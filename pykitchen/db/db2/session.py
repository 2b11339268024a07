"""The login to DB2."""

from pykitchen.core.errors import Unsupported
from pykitchen.db import options
from pykitchen.db.db2.names import DB2Names
from pykitchen.db.generic.known_url import KnownUrl
from pykitchen.model.connection import Connection


class DB2(DB2Names, KnownUrl):
    scheme = "db2+ibm_db"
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
        query = {"CONNECTTIMEOUT": str(options.LOGIN_SECONDS)}
        if schema:
            query["CURRENTSCHEMA"] = schema
        return query
