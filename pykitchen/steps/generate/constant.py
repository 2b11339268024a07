"""Add constants: the same values on every row."""

from collections.abc import Iterator
from dataclasses import replace

from pykitchen.api import ROW_BY_ROW, BadRows, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.formats.field_format import FieldFormat


class Constant(FieldFormat):
    value: str = tag("nullif", "The value, under the mask. Variables are not replaced.")
    empty: bool = tag("set_empty_string", "The value is the empty string.")

    def column(self, field: Field, *readings: Field) -> Column:
        """The value for `field`, read under the first of the formats that fits it."""
        if self.empty or not self.value:
            return Column.of(field, ["" if self.empty and field.type == Type.STRING else None])
        complaints = []
        for reading in readings:
            try:
                return Column(field, Column.parsed(reading, [self.value]).stored)
            except BadRows as bad:
                complaints.append(bad)
        raise KettleError(f"The value of the field [{self.name}]: {complaints[0]}")


class Settings(Tags):
    fields: tuple[Constant, ...] = tag("fields/field", "The fields to add.")


class AddConstants(Operator[Settings]):
    effects = always(ROW_BY_ROW)

    def start(self) -> None:
        self.constants = list(self._columns())

    def process(self, batch: Batch) -> Batch:
        return batch.add(*(constant.repeated(len(batch)) for constant in self.constants))

    def _columns(self) -> Iterator[Column]:
        """As in Kettle, a Number or Date without a mask or signs is read under those of the one before it."""
        formats = {kind: Field("", kind, mask="", lenient_number=True, lenient_date=True) for kind in Type}
        for each in (each for each in self.settings.fields if each.name):
            usual_decimal = Field("", each.field.type).decimal
            field = each.field.but(decimal=usual_decimal, grouping="", currency="")
            given = {
                name: value for name in ("mask", "decimal", "grouping", "currency") if (value := getattr(each, name))
            }
            own = formats[field.type].but(**given)
            if field.type in (Type.NUMBER, Type.DATE) and each.value:
                formats[field.type] = own
            if field.type == Type.BOOLEAN and each.value:
                yield Column.of(field, [each.value.upper() in ("Y", "TRUE")])
            elif field.type in (Type.INTEGER, Type.BIGNUMBER):
                number = replace(each, value=each.value.removeprefix("+").replace("e", "E").replace("E+", "E"))
                yield number.column(field, Field("", field.type, decimal="."), own.but(lenient_number=False))
            else:
                yield each.column(field, own)
