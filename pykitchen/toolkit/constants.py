"""A value typed into a step, as Add constants and Generate rows have them."""

from pykitchen.api import BadRows, Column, Field, KettleError, Type, tag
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
