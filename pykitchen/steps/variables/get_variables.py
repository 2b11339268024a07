"""Get variables: adds fields whose values come from variables.

>>> year = {"name": "year", "variable": "${YEAR}", "type": "Integer"}
>>> show(step("GetVariable", fields={"field": year}), parameters={"YEAR": "2024"})
year
2024
"""

from pykitchen.api import NOTHING, Batch, Column, Operator, Tags, always, tag
from pykitchen.formats.field_format import FieldFormat

_KEYS = {
    "name": "FIELDNAME", "type": "FIELDTYPE", "mask": "FIELDFORMAT", "length": "FIELDLENGTH", "trim": "TRIMTYPE",
    "precision": "FIELDPRECISION", "currency": "CURRENCY", "decimal": "DECIMAL", "grouping": "GROUP",
}  # fmt: skip


class Variable(FieldFormat, inject=_KEYS):
    text: str = tag("variable", "A text with variables; unset ones stay as written.", variables=True, inject="VARIABLE")
    written: str = tag("variable", "If there is none the value is null, where an empty variable gives an empty text.")


class Settings(Tags):
    fields: tuple[Variable, ...] = tag("fields/field", "The fields to add.")


class GetVariables(Operator[Settings]):
    starts_alone = True
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        if not self.copy.has_input:
            self.counts.read += 1
        fields = self.settings.fields
        longest = max((len(each.text) for each in fields), default=0)  # Kettle's length for fields without one
        columns = [Column.parsed(each.field, [each.text if each.written else None]) for each in fields]
        sized = (column.but(length=longest) if column.field.length < 0 else column for column in columns)
        return batch.add(*(column.repeated(len(batch)) for column in sized))
