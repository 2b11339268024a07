"""The login to Firebird."""

from pykitchen.db import options
from pykitchen.db.firebird.names import FirebirdNames
from pykitchen.db.generic.known_url import KnownUrl
from pykitchen.model.connection import Connection


class Firebird(FirebirdNames, KnownUrl):
    scheme = "firebird+firebird"
    honoured = ("encoding", "lc_ctype", "roleName")
    refused = f"{options.SECURITY}|crypt|charSet|dialect|role|isolation|transaction|timeZone|bind"

    @classmethod
    def _query(cls, connection: Connection) -> dict[str, str]:
        query = {"charset": connection.option("encoding") or connection.option("lc_ctype") or "UTF8"}
        if role := connection.option("roleName"):
            query["role"] = role
        return query
