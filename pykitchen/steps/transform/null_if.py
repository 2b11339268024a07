"""Null if: a given value becomes null.

>>> show(grid("size:Integer", [7, -1]), step("NullIf", fields={"field": {"name": "size", "value": -1}}))
size
7
null
"""

from pykitchen.api import (
    ROW_BY_ROW,
    BadRows,
    Batch,
    Column,
    Field,
    Fields,
    KettleError,
    Operator,
    Tags,
    Type,
    Uses,
    always,
    tag,
)
from pykitchen.values.exact import without
from pykitchen.values.keys import same


class Unwanted(Tags):
    name: str = tag("name", "The field.", inject="FIELDNAME")
    value: str = tag("value", "The value, under the field's mask.", inject="FIELDVALUE")

    def column(self, field: Field) -> Column:
        try:
            value = self.value if self.value or field.type == Type.STRING else None
            return Column.parsed(Field(field.name, field.type, mask=field.mask), [value])
        except BadRows as bad:
            raise KettleError(f"The value for the field [{self.name}]: {bad}") from None


class Settings(Tags):
    fields: tuple[Unwanted, ...] = tag("fields/field", "The fields and their values.")


class NullIf(Operator[Settings]):
    effects = always(ROW_BY_ROW)
    unwanted: list[Column]

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([each.name for each in settings.fields])

    def bind(self, fields: Fields) -> None:
        self.unwanted = [each.column(fields.named(each.name)) for each in self.settings.fields]

    def process(self, batch: Batch) -> Batch:
        for unwanted in self.unwanted:
            column = batch[unwanted.field.name].settled()
            values = without(column.stored, same(column, unwanted))
            batch = batch.replace(column.field.name, Column(column.field, values))
        return batch
