"""The columns that Spoon's field grids share."""

from pykitchen.api import Field, Tags, Trim, Type, tag


class FieldFormat(Tags):
    name: str = tag("name", "The field's name.")
    type: Type = tag("type", "Its type.")
    mask: str = tag("format", "Its number or date mask.")
    currency: str = tag("currency", "Its currency sign.")
    decimal: str = tag("decimal", "Its decimal sign.")
    grouping: str = tag("group", "Its grouping sign.")
    length: int = tag("length", "Its length.", default=-1)
    precision: int = tag("precision", "Its precision.", default=-1)
    trim: Trim = tag("trim_type", "Which ends of its text are trimmed.")

    @property
    def field(self) -> Field:
        kind = Type.STRING if self.type == Type.NONE else self.type
        signs = self.decimal, self.grouping, self.currency
        return Field(self.name, kind, self.length, self.precision, self.mask, *signs, self.trim)
