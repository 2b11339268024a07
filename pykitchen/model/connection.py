"""A database connection as a file defines it."""

import dataclasses
from functools import cached_property, lru_cache
from typing import Any, Self, cast

from pykitchen.core import environment
from pykitchen.core.variables import Variables
from pykitchen.model.tags import Password, Tags, tag
from pykitchen.model.xml import Node

_MOST_LOADED = 256


@environment.owned
def _loaded() -> dict[object, "Connection"]:
    return {}


class Attribute(Tags):
    code: str = tag("code", "The option's name.", variables=True)
    value: str = tag("attribute", "Its value.", variables=True)


class Connection(Tags):
    name: str = tag("name", "How steps and entries refer to it.")
    type: str = tag("type", "The kind of database.")
    access: str = tag("access", "`JNDI`; anything else but `ODBC` means `Native`.", default="Native")
    host: str = tag("server", "Host name.", variables=True)
    port: str = tag("port", "Port; blank or -1 for the database's usual one.", variables=True)
    database: str = tag("database", "Database name, SQLite file or JNDI name.", variables=True)
    user: str = tag("username", "User name.", variables=True)
    password: Password = tag("password", "Plain or `Encrypted ...`.")
    attributes: tuple[Attribute, ...] = tag("attributes/attribute", "Advanced settings and JDBC options.")
    server_name: str = tag("servername", "Informix's server.", variables=True)
    no_effect = ("data_tablespace", "index_tablespace", "read_only")

    @classmethod
    def load(cls, node: Node, variables: Variables, provisional: bool = False) -> Self:
        """A job in a loop asks for the same connection thousands of times."""
        key = node, *map(variables.expand, _texts_with_variables(node))
        loaded = _loaded()
        if (found := loaded.get(key)) is None:
            if len(loaded) >= _MOST_LOADED:
                loaded.clear()
            found = super().load(node, variables, provisional)
            loaded[key] = found
        return cast(Self, found)

    @cached_property
    def _by_code(self) -> dict[str, str]:
        return {each.code: each.value for each in reversed(self.attributes) if each.value}

    def attribute(self, code: str, default: str = "") -> str:
        return self._by_code.get(code, default)

    def flag(self, code: str, default: bool = False) -> bool:
        return self.attribute(code, "Y" if default else "N").upper() in ("Y", "TRUE")

    @cached_property
    def options(self) -> dict[str, str]:
        """The JDBC options that apply to this type of database."""
        given = {}
        for kind in (self.attribute(f"PYKITCHEN_PARENT_OF_{self.type}", self.type), self.type):
            prefix = f"EXTRA_OPTION_{kind}."
            for code, value in self._by_code.items():
                if code.startswith(prefix) and value != "><EMPTY><":
                    given[code.removeprefix(prefix).strip()] = value
        return given

    def spelling(self, name: str) -> str | None:
        """The name under which an option is given. A wish for TLS counts in any case."""
        if name in self.options:
            return name
        if self.flag(f"PYKITCHEN_{self.type}_HEEDS_CASE") and "ssl" not in name.lower():
            return None
        return next((given for given in self.options if given.lower() == name.lower()), None)

    def option(self, name: str, default: str = "") -> str:
        """A JDBC option."""
        spelling = self.spelling(name)
        return self.options[spelling] if spelling else default

    def switch(self, name: str, default: bool = False) -> bool:
        return self.option(name, str(default)).strip().lower() in ("true", "yes", "1")

    @property
    def is_pooled(self) -> bool:
        return self.flag("USE_POOLING")

    def pool_option(self, name: str) -> str:
        return self.attribute(f"POOLING_{name}").strip() if self.is_pooled else ""

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for connections whose sessions are alike."""
        pool = self.name if self.is_pooled else ""
        return pool, self.type, self.host, self.port, self.database, self.user, self.password, *self._by_code.items()

    def with_options(self, options: dict[str, str]) -> Self:
        added = (Attribute(code=f"EXTRA_OPTION_{self.type}.{name}", value=value) for name, value in options.items())
        return self.but(attributes=(*added, *self.attributes))

    def without_options(self) -> Self:
        return self.but(attributes=tuple(each for each in self.attributes if not each.code.startswith("EXTRA_OPTION_")))

    def with_option_rules(self, parent: str, heeds_case: bool) -> Self:
        """While its type stays, it also has the `parent` type's options, and perhaps none in another case."""
        rules = []
        if parent:
            rules.append(Attribute(code=f"PYKITCHEN_PARENT_OF_{self.type}", value=parent))
        if heeds_case:
            rules.append(Attribute(code=f"PYKITCHEN_{self.type}_HEEDS_CASE", value="Y"))
        return self.but(attributes=(*self.attributes, *rules)) if rules else self

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)


@lru_cache(maxsize=1024)
def _texts_with_variables(node: Node) -> tuple[str, ...]:
    texts = [node.text] if "$" in node.text or "%%" in node.text else []
    for child in node.children:
        texts += _texts_with_variables(child)
    return tuple(texts)
