"""What Formula and User defined Java expression share: a list of formulas, each of which sees the results before it."""

from collections.abc import Callable
from typing import TypeVar

from pykitchen.api import Batch, Column, Field, Fields, KettleError, Operator, Tags, Type, tag


class Calculation(Tags):
    name: str = tag("field_name", "The new field.", inject="NEW_FIELDNAME")
    formula: str = tag("formula_string", "The formula or expression.", inject="JAVA_EXPRESSION")
    type: Type = tag("value_type", "The new field's type.", inject="VALUE_TYPE")
    length: int = tag("value_length", "Its length.", default=-1, inject="LENGTH")
    precision: int = tag("value_precision", "Its precision.", default=-1, inject="PRECISION")
    replaces: str = tag(
        "replace_field", "A field that takes the result instead, and keeps its type.", inject="REPLACE_VALUE"
    )


class Calculations(Tags):
    calculations: tuple[Calculation, ...] = tag("formula", "The formulas, in order.")


S = TypeVar("S", bound=Calculations)


class Calculating(Operator[S]):
    output: Fields
    formulas: list[tuple[int, Callable[[Batch], Column]]]
    """Each with the position of the field that it fills."""

    def compiled(self, formula: str, fields: Fields, result: Field) -> Callable[[Batch], Column]:
        raise NotImplementedError

    def bind(self, fields: Fields) -> None:
        """As in Kettle, a formula can also name the fields that are still to be filled, which are null."""
        output = list(fields)
        positions = []
        for each in self.settings.calculations:
            if not each.name:
                raise KettleError(f"The formula {each.formula} has no field name")
            if each.replaces:
                at = fields.position(each.replaces)
            else:
                at = len(output)
                output.append(Field(each.name, each.type))
            output[at] = output[at].but(length=each.length, precision=each.precision, lazy=False)
            positions.append(at)
        self.output = Fields.of(output)
        pairs = zip(positions, self.settings.calculations, strict=True)
        self.formulas = [(at, self.compiled(each.formula, self.output, self.output[at])) for at, each in pairs]

    def process(self, batch: Batch) -> Batch:
        unfilled = Batch.nulls(self.output[len(batch.fields) :], len(batch))
        batch = batch.add(*unfilled.columns)
        for at, formula in self.formulas:
            batch = batch.replace(at, formula(batch).but(sql_type=None))
        return batch
