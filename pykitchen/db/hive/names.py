"""How Hive, Impala and Spark spell SQL."""

import re

import polars as pl

from pykitchen.db.names import Names
from pykitchen.db.sql_text import Syntax

_ESCAPES = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\r": "\\r", "\0": "\\u0000", "${": "$\\{"}
"""Hive reads `''` as two literals in a row, and replaces `${name}` even inside one."""


def string_literals(texts: pl.Series) -> pl.Series:
    return "'" + texts.str.replace_many(_ESCAPES) + "'"


class HiveNames(Names):
    syntax = Syntax(backslash_escapes=True)
    quotes = ("`", "`")

    def qualified(self, schema: str, name: str) -> str:
        """Kettle quotes nothing here, so `ods.users` may stand as the table's name."""
        if not schema and re.fullmatch(r"\w+\.\w+", name):
            schema, name = name.split(".")
        return super().qualified(schema, name)

    def string_literal(self, text: str) -> str:
        return str(string_literals(pl.Series([text])).item())

    def inside_literal(self, value: str, quote: str) -> str:
        return self.string_literal(value)[1:-1]
