"""Which of a driver's methods reads or binds a field, as Kettle chooses. The names are those of `java/Form.java`."""

from collections.abc import Iterable

from pykitchen.db.bridge.kinds import Kind
from pykitchen.values.fields import Field, SqlType, Type

_OF_VERTICA = {SqlType.DATE: "DAY", SqlType.TIME: "TIME"}


def for_binding(field: Field, kind: Kind) -> str:
    """A Date that has a zone of its own names it."""
    form = plain(field, kind)
    return f"{form}@{field.zone}" if field.zone and field.type == Type.DATE else form


def for_reading(fields: Iterable[Field], kind: Kind) -> str:
    return " ".join(_for_reading(field, kind) for field in fields)


def plain(field: Field, kind: Kind) -> str:
    if field.type == Type.DATE and (field.precision == 1 or not kind.dates_have_times):
        return "DAY"
    return "STRING" if field.type in (Type.NONE, Type.SERIALIZABLE) else field.type.name


def _for_reading(field: Field, kind: Kind) -> str:
    if field.type == Type.BINARY and kind.reads_blobs:
        return "BLOB"
    if field.type == Type.DATE and field.sql_type and kind.columns == "vertica":
        return _OF_VERTICA.get(field.sql_type, "DATE")
    if field.sql_type == SqlType.TIME and kind.columns == "netezza":
        return "TIME"
    return plain(field, kind)
