"""Add constants: the same values on every row.

>>> show(grid("id:Integer", [1, 2]), step("Constant", fields={"field": {"name": "source", "nullif": "shop"}}))
id | source
1 | shop
2 | shop
"""

from collections.abc import Iterator
from dataclasses import replace

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, Operator, Tags, Type, Uses, always, tag
from pykitchen.toolkit.constants import Constant


class Settings(Tags):
    fields: tuple[Constant, ...] = tag("fields/field", "The fields to add.")


class AddConstants(Operator[Settings]):
    effects = always(ROW_BY_ROW)
    constants: list[Column]

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses()

    def start(self) -> None:
        self.constants = list(self._columns())

    def process(self, batch: Batch) -> Batch:
        return batch.add(*(constant.repeated(len(batch)) for constant in self.constants))

    def _columns(self) -> Iterator[Column]:
        """As in Kettle, a Number or Date without a mask or signs is read under those of the one before it."""
        formats = {kind: Field("", kind, mask="", lenient_number=True, lenient_date=True) for kind in Type}
        for constant in self.settings.fields:
            if not constant.name:
                continue
            kind = constant.field.type
            before = formats[kind]
            reading = before.but(
                mask=constant.mask or before.mask,
                decimal=constant.decimal or before.decimal,
                grouping=constant.grouping or before.grouping,
                currency=constant.currency or before.currency,
            )
            if kind in (Type.NUMBER, Type.DATE) and constant.value:
                formats[kind] = reading
            yield _column(constant, reading)


def _column(constant: Constant, reading: Field) -> Column:
    """The signs serve only for reading: the field has the usual ones."""
    usual_decimal = Field("", reading.type).decimal
    field = constant.field.but(decimal=usual_decimal, grouping="", currency="")
    if field.type == Type.BOOLEAN and constant.value:
        return Column.of(field, [constant.value.upper() in ("Y", "TRUE")])
    if field.type in (Type.INTEGER, Type.BIGNUMBER):
        plain = constant.value.removeprefix("+").replace("e", "E").replace("E+", "E")
        unmasked = Field("", field.type, decimal=".")
        return replace(constant, value=plain).column(field, unmasked, reading.but(lenient_number=False))
    return constant.column(field, reading)
