"""The grids that the keyed steps share."""

from collections import Counter
from collections.abc import Sequence

from pykitchen.api import Fields, KettleError, Tags, tag
from pykitchen.db.keyed.statements import BETWEEN, IS_NOT_NULL, IS_NULL, Term, Where
from pykitchen.db.session import Session
from pykitchen.db.table import Table, TableColumn


class Key(Tags):
    column: str = tag("field", "The table's column.", inject="KEY_LOOKUP")
    condition: str = tag(
        "condition", "An SQL comparison, or `= ~NULL` to let null match null.", default="=", inject="KEY_CONDITION"
    )
    field: str = tag("name", "The field that it is compared with.", inject="KEY_STREAM")
    second_field: str = tag("name2", "The upper end for BETWEEN.", inject="KEY_STREAM2")

    def term(self, session: Session, table: Table, fields: Fields) -> Term:
        test = " ".join(self.condition.upper().split())
        if test in (IS_NULL, IS_NOT_NULL):
            names = []
        elif test == BETWEEN:
            names = [self.field, self.second_field]
        else:
            names = [self.field]
        return Term(session.column(table, self.column), test, tuple(map(fields.position, names)))


class Value(Tags):
    column: str = tag("name", "The table's column.", inject="UPDATE_LOOKUP")
    field: str = tag("rename", "The field stored in it, if it has another name.", inject="UPDATE_STREAM")


class InsertedValue(Value):
    update: bool = tag("update", "Also compare and update it, not only insert it.", default=True, inject="UPDATE_FLAG")


def where_of(keys: Sequence[Key], session: Session, table: Table, fields: Fields) -> Where:
    if not keys:
        raise KettleError("No key is listed, so every row of the table would match. List at least one.")
    return Where(key.term(session, table, fields) for key in keys)


def sets_of(values: Sequence[Value], session: Session, table: Table, fields: Fields) -> list[tuple[TableColumn, int]]:
    """Each column with the position of its field."""
    columns = session.columns(table, [value.column for value in values])
    listings = Counter(column.sql for column in columns)
    for column in columns:
        if listings[column.sql] > 1:
            raise KettleError(f"The column [{column.field.name}] is listed twice among those to write")
    positions = [fields.position(value.field or value.column) for value in values]
    return list(zip(columns, positions, strict=True))
