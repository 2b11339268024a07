"""The column types that Kettle suggests for fields. A database's subclass states where its own differ."""

from pykitchen.values.fields import Field, Type

_CLOB = 9_999_999
"""Kettle's length for text without a limit."""


class ColumnTypes:
    moment = "TIMESTAMP"
    binary = "BYTEA"
    boolean = "BOOLEAN"
    fine_moment = "TIMESTAMP"
    """Keeps milliseconds."""
    wide_text = ""
    """Keeps all characters, where `text` may not. `{}` is its length."""

    def of(self, field: Field, has_booleans: bool) -> str:
        if field.type.is_numeric:
            return self.number(field.length, 0 if field.type == Type.INTEGER else field.precision)
        if field.type == Type.BOOLEAN:
            return self.boolean if has_booleans else "CHAR(1)"
        if field.type.is_temporal:
            return self.moment
        return self.binary if field.type == Type.BINARY else self.text(field.length)

    def faithful(self, field: Field, has_booleans: bool) -> str:
        """A type that loses nothing, where Kettle's suggestion would."""
        if field.type == Type.TIMESTAMP:
            return self.fine_moment
        if field.type == Type.STRING and self.wide_text:
            return self.wide_text.format(field.length)
        return self.of(field, has_booleans)

    def number(self, length: int, scale: int) -> str:
        if length <= 0:
            return "DOUBLE PRECISION"
        if scale > 0 or length > 18:
            return f"NUMERIC({length + max(scale, 0)}, {max(scale, 0)})"
        return "SMALLINT" if length < 5 else whole_number(length, "INTEGER")

    def text(self, length: int) -> str:
        return f"VARCHAR({length})" if 0 < length < _CLOB else "TEXT"


def whole_number(length: int, usual: str) -> str:
    if length > 18:
        return f"DECIMAL({length})"
    return "BIGINT" if length > 9 else usual


def sized(name: str, length: int, scale: int) -> str:
    return f"{name}({length}, {scale})" if scale > 0 else f"{name}({length})"
