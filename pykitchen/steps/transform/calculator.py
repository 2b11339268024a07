"""Calculator: new fields from a list of fixed functions. Each calculation sees the results before it.

>>> total = {"field_name": "total", "calc_type": "MULTIPLY", "field_a": "price", "field_b": "count"}
>>> show(grid("price:Number, count:Integer", [(2.5, 3)]), step("Calculator", calculation=total))
price | count | total
2.5 | 3 | 7.5
"""

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Field,
    Keeps,
    KettleError,
    Operator,
    Tags,
    Type,
    Unsupported,
    Uses,
    named,
    tag,
)
from pykitchen.model.xml import Node
from pykitchen.scripting.calculator import dates, files, numbers, texts
from pykitchen.scripting.calculator.function import Call, Function

FUNCTIONS = numbers.FUNCTIONS | dates.FUNCTIONS | texts.FUNCTIONS | files.FUNCTIONS
CONSTANT = "CONSTANT"
NOTHING = "-"
_OLD_MASKS = {Type.INTEGER: "0", Type.NUMBER: "0.0"}


class Calculation(Tags):
    name: str = tag("field_name", "The new field.")
    function_name: str = tag("calc_type", "The function.", default=NOTHING)
    a: str = tag("field_a", "The field A, or the text of a constant.")
    b: str = tag("field_b", "The field B.")
    c: str = tag("field_c", "The field C.")
    type: Type = tag("value_type", "The new field's type.")
    length: int = tag("value_length", "Its length.", default=-1)
    precision: int = tag("value_precision", "Its precision.", default=-1)
    temporary: bool = tag("remove", "Only later calculations see it.")
    mask: str = tag("conversion_mask", "Its mask, under which the result is converted to its type.")
    decimal: str = tag("decimal_symbol", "Its decimal sign.")
    grouping: str = tag("grouping_symbol", "Its grouping sign.")
    currency: str = tag("currency_symbol", "Its currency sign.")
    element: Node = tag(".", "Files from before there were masks give numbers a fixed one.")

    def validate(self) -> None:
        if self.name and not self.function and self.function_name.upper() not in (CONSTANT, NOTHING):
            raise Unsupported(f"The field [{self.name}] asks for [{self.function_name}], which is no known function")

    @property
    def function(self) -> Function | None:
        return FUNCTIONS.get(self.function_name.upper())

    @property
    def field(self) -> Field:
        default = self.function.default if self.function else Type.STRING
        kind = default if self.type == Type.NONE else self.type
        mask = self.mask
        decimal = self.decimal
        grouping = self.grouping
        if self.type in _OLD_MASKS and not self.element.all("conversion_mask"):
            mask = _OLD_MASKS[self.type]
            decimal = decimal or "."
            grouping = grouping or ","
        return Field(self.name, kind, self.length, self.precision, mask, decimal, grouping, self.currency)


class Settings(Tags):
    calculations: tuple[Calculation, ...] = tag("calculation", "The calculations, in order.")
    files_must_exist: bool = tag("failIfNoFile", "A function of a file fails if the file is missing.")

    @classmethod
    def from_repository(cls, node: Node) -> Node:
        return node.but(*map(_as_read_from_repository, node.all("calculation")))


def _as_read_from_repository(calculation: Node) -> Node:
    """Kettle's test is upside down there: it gives the old files' mask and signs to all but the old calculations."""
    if not calculation.all("conversion_mask"):
        return calculation.but(Node("conversion_mask"))
    mask = _OLD_MASKS.get(Type(calculation.get("value_type")))
    defaults = {"conversion_mask": mask, "decimal_symbol": ".", "grouping_symbol": ","} if mask else {}
    return calculation.but(*(Node(path, calculation.get(path) or text) for path, text in defaults.items()))


class Calculator(Operator[Settings]):
    calculations: list[tuple[Calculation, Field]]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        uses_files = any(each.function_name.upper() in files.FUNCTIONS for each in settings.calculations)
        return Effects(reads_files=named(unknown=uses_files), keeps=Keeps.NOTHING)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([name for each in settings.calculations for name in (each.a, each.b, each.c)])

    def start(self) -> None:
        self.calculations = [(each, each.field) for each in self.settings.calculations if each.name]

    def process(self, batch: Batch) -> Batch:
        known = {column.field.name.lower(): column for column in batch.columns}
        added = []
        for calculation, field in self.calculations:
            try:
                column = self._calculated(calculation, field, known, batch)
            except BadRows as bad:
                failures = [failure._replace(field=failure.field or field.name) for failure in bad.failures]
                raise BadRows(failures) from None
            known.setdefault(field.name.lower(), column)
            if not calculation.temporary:
                added.append(column)
        return batch.add(*added)

    def _calculated(self, calculation: Calculation, field: Field, known: dict[str, Column], batch: Batch) -> Column:
        function = calculation.function
        if not function:
            constant = calculation.a if calculation.function_name != NOTHING else ""
            return _converted(Column.of(Field(""), [constant or None]), field).repeated(len(batch))
        names = [calculation.a, calculation.b, calculation.c]
        if not all(names[: function.operands]):
            needed = ", ".join("ABC"[: function.operands])
            raise KettleError(f"The calculation of [{field.name}] needs the fields {needed}")
        if field.type == Type.NONE:
            raise KettleError(f"The calculation of [{field.name}] needs a value type")
        operands = [self._operand(name, known, batch).settled() for name in names if name]
        call = Call(operands, field.type, self.variables, self.settings.files_must_exist)
        return _converted(function.compute(call), field)

    def _operand(self, name: str, known: dict[str, Column], batch: Batch) -> Column:
        """The result of this calculation or of a later one is still null."""
        if name.lower() in known:
            return known[name.lower()]
        coming = [field for _, field in self.calculations if field.name.lower() == name.lower()]
        return Batch.nulls(coming, len(batch))[0] if coming else batch[name]


def _converted(result: Column, field: Field) -> Column:
    reading = field.but(type=result.field.type, length=-1, precision=-1)
    return Column(field, Column(reading, result.stored).to(field.type))
