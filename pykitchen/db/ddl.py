"""SQL for scripts that people run later."""

import os
from collections.abc import Sequence

import polars as pl

from pykitchen.db.names import Names
from pykitchen.values.fields import Field


def create_table(names: Names, table: str, fields: Sequence[Field], key: Sequence[str] = ()) -> str:
    has_booleans = names.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE")
    lines = [f"{names.readable(field.name)} {names.column_types.of(field, has_booleans)}" for field in fields]
    if key:
        lines.append(f"PRIMARY KEY ({', '.join(map(names.readable, key))})")
    return os.linesep.join([f"CREATE TABLE {table}", "(", "  " + f"{os.linesep}, ".join(lines), ")", ";"])


def strings(names: Names, texts: pl.Series) -> pl.Series:
    """Literals that keep each statement on one line where the database has escapes."""
    escapes = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
    if names.syntax.backslash_escapes:
        return "'" + texts.str.replace_many({**escapes, "'": "\\'"}) + "'"
    if names.syntax.dollar_quotes:
        return "E'" + texts.str.replace_many({**escapes, "'": "''"}) + "'"
    return "'" + texts.str.replace_all("'", "''", literal=True) + "'"
