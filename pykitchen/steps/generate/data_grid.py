"""Data grid: rows typed into the step.

>>> show(step("DataGrid", fields=fields("id:Integer, name"), data={"line": [{"item": [1, "Ann"]}, {"item": [2]}]}))
id | name
1 | Ann
2 | null
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Step, Tags, Type, always, tag
from pykitchen.formats.field_format import FieldFormat, parsed

_KEYS = {name: name.upper() for name in ("name", "type", "currency", "decimal", "length", "precision")}


class GridField(FieldFormat, inject=_KEYS | {"mask": "FORMAT", "grouping": "GROUP"}):
    empty: bool = tag("set_empty_string", "Every value is the empty string.", inject="EMPTY_STRING")
    null_if: str = tag("field_null_if", "The text that stands for null.")

    def column(self, cells: list[str]) -> Column:
        field = self.field
        if self.empty:
            return Column.of(field, ["" if field.type == Type.STRING else None] * len(cells))
        return parsed(field, pl.Series([cell or None for cell in cells], dtype=pl.String), self.null_if)


class Line(Tags):
    cells: tuple[str, ...] = tag("item", "The values, under their fields' masks.", code="item_{1}")
    first: str = tag("item", "Injection gives each line one value.", inject="DATA_VALUE")


class Settings(Tags):
    fields: tuple[GridField, ...] = tag("fields/field", "The fields.")
    lines: tuple[Line, ...] = tag("data/line", "The rows.")
    stored_as = {"": "nr_lines"}


class DataGrid(Step[Settings]):
    injection_replaces_lists = True
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        lines = [line.cells for line in self.settings.lines]
        columns = []
        for position, field in enumerate(self.settings.fields):
            if field.name:
                columns.append(field.column([cells[position] if position < len(cells) else "" for cells in lines]))
        yield Batch.of(columns, len(lines))
