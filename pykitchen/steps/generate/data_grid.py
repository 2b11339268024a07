"""Data grid: rows typed into the step."""

from collections.abc import Iterator

from pykitchen.api import Batch, Column, Step, Tags, Type, tag
from pykitchen.steps.field_format import FieldFormat
from pykitchen.values.text import empty_is_null


class GridField(FieldFormat):
    empty: bool = tag("set_empty_string", "Every value is the empty string.")
    null_if: str = tag("field_null_if", "The text that stands for null.")

    def text(self, cell: str) -> str | None:
        if self.empty:
            return ""
        if (self.null_if and cell.lower() == self.null_if.lower()) or not (cell.strip(" ") or self.keeps_blanks):
            return None
        return cell if cell.strip(" ") else ""

    @property
    def keeps_blanks(self) -> bool:
        return self.type == Type.STRING and not empty_is_null()


class Line(Tags):
    cells: tuple[str, ...] = tag("item", "The values, under their fields' masks.")


class Settings(Tags):
    fields: tuple[GridField, ...] = tag("fields/field", "The fields.")
    lines: tuple[Line, ...] = tag("data/line", "The rows.")


class DataGrid(Step[Settings]):
    def run(self) -> Iterator[Batch]:
        lines = [line.cells for line in self.settings.lines]
        columns = (
            Column.parsed(each.field, [each.text(cells[n] if n < len(cells) else "") for cells in lines])
            for n, each in enumerate(self.settings.fields)
            if each.name
        )
        yield Batch.of(columns, len(lines))
