"""A database connection as a file defines it."""

from typing import Any, Self

from pykitchen.model.tags import Password, Tags, tag


class Attribute(Tags):
    code: str = tag("code", "The option's name.")
    value: str = tag("attribute", "Its value.", variables=True)


class Connection(Tags):
    name: str = tag("name", "How steps and entries refer to it.")
    type: str = tag("type", "The kind of database.")
    access: str = tag("access", "`Native` or `JNDI`.", default="Native")
    host: str = tag("server", "Host name.", variables=True)
    port: str = tag("port", "Port; blank or -1 for the database's usual one.", variables=True)
    database: str = tag("database", "Database name, SQLite file or JNDI name.", variables=True)
    user: str = tag("username", "User name.", variables=True)
    password: Password = tag("password", "Plain or `Encrypted ...`.")
    attributes: tuple[Attribute, ...] = tag("attributes/attribute", "Advanced settings and JDBC options.")
    no_effect = ("servername", "data_tablespace", "index_tablespace")

    def attribute(self, code: str, default: str = "") -> str:
        return next((each.value for each in self.attributes if each.code == code and each.value), default)

    def flag(self, code: str, default: bool = False) -> bool:
        return self.attribute(code, "Y" if default else "N").upper() in ("Y", "TRUE")

    @property
    def options(self) -> dict[str, str]:
        """The JDBC options that apply to this type of database."""
        prefix = f"EXTRA_OPTION_{self.type}."
        return {
            each.code.removeprefix(prefix): each.value
            for each in self.attributes
            if each.code.startswith(prefix) and each.value
        }

    def but(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)
