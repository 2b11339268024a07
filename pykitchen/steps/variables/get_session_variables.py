"""Get session variables: adds fields with what Set session variables has set, or else with defaults.

>>> user = {"name": "user", "variable": "name", "type": "String", "default_value": "nobody"}
>>> show(step("GetSessionVariableStep", fields={"field": user}))
user
nobody
"""

from pykitchen.api import NOTHING, Batch, Column, Operator, Tags, always, tag
from pykitchen.formats.field_format import FieldFormat
from pykitchen.toolkit.session_variables import stand_in


class Variable(FieldFormat):
    variable: str = tag("variable", "The session variable.", variables=True)
    default: str = tag("default_value", "The value if it is not set.", variables=True)


class Settings(Tags):
    fields: tuple[Variable, ...] = tag("fields/field", "The fields to add.")


class GetSessionVariables(Operator[Settings]):
    starts_alone = True
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        if not self.copy.has_input:
            self.counts.read += 1
        fields = self.settings.fields
        longest = max((len(each.variable) for each in fields), default=0)  # Kettle's length for fields without one
        columns = []
        for each in fields:
            name = stand_in(each.variable)
            text = self.context.variables.get(name, each.default or None)
            field = each.field.but(length=longest) if each.length < 0 else each.field
            columns.append(Column.parsed(field, [text]).repeated(len(batch)))
        return batch.add(*columns)
