"""SQL for scripts that people run later, with the column types that Kettle suggests for fields."""

import os
from collections.abc import Callable, Sequence

import polars as pl

from pykitchen.db.names import Names
from pykitchen.values.fields import Field, Type

_CLOB = 9_999_999
"""Kettle's length for text without a limit."""


def create_table(names: Names, table: str, fields: Sequence[Field], key: Sequence[str] = ()) -> str:
    lines = [f"{names.readable(field.name)} {column_type(names, field)}" for field in fields]
    lines += [f"PRIMARY KEY ({', '.join(map(names.readable, key))})"] * bool(key)
    return os.linesep.join([f"CREATE TABLE {table}", "(", "  " + f"{os.linesep}, ".join(lines), ")", ";"])


def column_type(names: Names, field: Field) -> str:
    connection = names.connection
    number, text, moment, binary, boolean = _TYPES.get(_FAMILIES.get(connection.type, connection.type), _POSTGRESQL)
    if field.type.is_numeric:
        return number(field.length, 0 if field.type == Type.INTEGER else field.precision)
    if field.type == Type.BOOLEAN:
        return boolean if connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE") else "CHAR(1)"
    return moment if field.type.is_temporal else binary if field.type == Type.BINARY else text(field.length)


def strings(names: Names, texts: pl.Series) -> pl.Series:
    """Literals that keep each statement on one line where the database has escapes."""
    escapes = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
    if names.syntax.backslash_escapes:
        return "'" + texts.str.replace_many({**escapes, "'": "\\'"}) + "'"
    if names.syntax.dollar_quotes:
        return "E'" + texts.str.replace_many({**escapes, "'": "''"}) + "'"
    return "'" + texts.str.replace_all("'", "''", literal=True) + "'"


def _whole(length: int, wide: str, usual: str) -> str:
    return f"{wide}({length})" if length > 18 else "BIGINT" if length > 9 else usual


def _postgresql_number(length: int, scale: int) -> str:
    if length <= 0:
        return "DOUBLE PRECISION"
    if scale > 0 or length > 18:
        return f"NUMERIC({length + max(scale, 0)}, {max(scale, 0)})"
    return _whole(length, "NUMERIC", "SMALLINT" if length < 5 else "INTEGER")


def _mysql_number(length: int, scale: int) -> str:
    if scale == 0:
        return _whole(length, "DECIMAL", "INT")
    return f"DECIMAL({length}{f', {scale}' * (scale > 0)})" if length > 15 else "DOUBLE"


def _mysql_text(length: int) -> str:
    if length < 256:
        return "TINYTEXT" if length < 1 else "CHAR(1)" if length == 1 else f"VARCHAR({length})"
    return "TEXT" if length < 1 << 16 else "MEDIUMTEXT" if length < 1 << 24 else "LONGTEXT"


def _sqlserver_number(length: int, scale: int) -> str:
    if scale == 0:
        return _whole(length, "DECIMAL", "INT")
    return f"DECIMAL({length},{scale})" if scale > 0 and length > 0 else "FLOAT(53)"


_Types = tuple[Callable[[int, int], str], Callable[[int], str], str, str, str]
_POSTGRESQL: _Types = (
    _postgresql_number,
    lambda length: f"VARCHAR({length})" if 0 < length < _CLOB else "TEXT",
    "TIMESTAMP",
    "BYTEA",
    "BOOLEAN",
)
_FAMILIES = {"MARIADB": "MYSQL", "INFOBRIGHT": "MYSQL", "INFINIDB": "MYSQL", "MSSQLNATIVE": "MSSQL"}
_TYPES: dict[str, _Types] = {
    "MYSQL": (_mysql_number, _mysql_text, "DATETIME", "LONGBLOB", "BOOLEAN"),
    "SQLITE": (
        lambda length, scale: "INTEGER" if scale == 0 and 0 <= length <= 18 else "NUMERIC",
        lambda length: "TEXT",
        "DATETIME",
        "BLOB",
        "CHAR(1)",
    ),
    "MSSQL": (
        _sqlserver_number,
        lambda length: f"VARCHAR({length if length > 0 else 100})" if length < 8000 else "TEXT",
        "DATETIME",
        "VARBINARY(MAX)",
        "BIT",
    ),
    "ORACLE": (
        lambda length, scale: f"NUMBER({length}{f', {scale}' * (scale > 0)})" if length > 0 else "NUMBER",
        lambda length: f"VARCHAR2({length if length > 0 else 2000})" if length <= 2000 else "CLOB",
        "DATE",
        "BLOB",
        "CHAR(1)",
    ),
}
