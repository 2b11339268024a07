"""Add constants: the same values on every row."""

from collections.abc import Sequence

from pykitchen.api import BadRows, Batch, Column, KettleError, Operator, Tags, Type, tag
from pykitchen.steps.field_format import FieldFormat


class Constant(FieldFormat):
    value: str = tag("nullif", "The value, under the mask. Variables are not replaced.")
    empty: bool = tag("set_empty_string", "The value is the empty string.")

    def column(self, field_keeps_mask: bool) -> Column:
        field = self.field
        if self.empty or not self.value:
            column = Column.of(field, ["" if self.empty and field.type == Type.STRING else None])
        elif field.type == Type.BOOLEAN and not field_keeps_mask:
            column = Column.of(field, [self.value.upper() in ("Y", "TRUE")])
        else:
            try:
                column = Column.parsed(field.but(lenient_number=not field_keeps_mask), [self.value])
            except BadRows as bad:
                raise KettleError(f"The value of the field [{self.name}]: {bad}") from None
        return Column(field if field_keeps_mask else field.but(decimal="", grouping="", currency=""), column.stored)


def constants(fields: Sequence[Constant], field_keeps_mask: bool) -> list[Column]:
    return [each.column(field_keeps_mask) for each in fields if each.name]


class Settings(Tags):
    fields: tuple[Constant, ...] = tag("fields/field", "The fields to add.")


class AddConstants(Operator[Settings]):
    def start(self) -> None:
        self.constants = constants(self.settings.fields, field_keeps_mask=False)

    def process(self, batch: Batch) -> Batch:
        return batch.add(*(constant.repeated(len(batch)) for constant in self.constants))
