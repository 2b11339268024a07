"""What Text file input makes of the errors that it is told to ignore."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from pykitchen.api import Batch, Column, Failure, Field, Fields, File, Rejected, Step, Type, locate
from pykitchen.formats.text.typed import type_text
from pykitchen.toolkit.text.text_settings import Errors
from pykitchen.values.date_mask import format_instant


class ErrorReport:
    def __init__(self, settings: Errors, step: Step[Any]) -> None:
        self.settings, self.step = settings, step
        self.stamp = format_instant("ddMMyyyy-HHmmss")
        self.begun: set[str] = set()

    def columns(
        self, rows: Mapping[int, Sequence[Failure]], fields: Fields, texts: Sequence[pl.Series], numbers: pl.Series
    ) -> list[Column]:
        """The count, the names and the messages of each row's bad values."""

        def message(failure: Failure) -> str:
            position = fields.position(failure.field or "")
            field, found = fields[position], texts[position][failure.row]
            return (
                f"Couldn't parse field [{type_text(field)}] with value [{found}], format [{field.mask or 'null'}] "
                f"on data row [{numbers[failure.row]}]."
            )

        def column(field: Field, clean: Any, of: Callable[[Sequence[Failure]], Any]) -> Column:
            values = pl.repeat(clean, len(numbers), dtype=field.dtype, eager=True)
            return Column(field, values.scatter(list(rows), [of(row) for row in rows.values()]) if rows else values)

        s = self.settings
        wanted: list[tuple[Field, Any, Callable[[Sequence[Failure]], Any]]] = [
            (Field(s.count_field, Type.INTEGER, 10, 0), 0, len),
            (Field(s.names_field), "", lambda row: "\t".join(str(failure.field) for failure in row)),
            (Field(s.text_field), "", lambda row: os.linesep.join(map(message, row))),
        ]
        return [column(*each) for each in wanted if s.ignored and each[0].name]

    def bad_lines(self, file: File | None, numbers: Iterable[int]) -> None:
        """Kettle counts these from 0."""
        self._note(self.settings.lines_folder, self.settings.lines_extension, file, (n - 1 for n in numbers))

    def missing(self, file: File, note: str) -> None:
        self.step.log.basic(f"{file}: {note}")
        self._note(self.settings.missing_folder, self.settings.missing_extension, file, [note])

    def skipped(self, file: File, reason: str) -> list[Rejected]:
        s = self.settings
        self.step.log.basic(f"Skipped a file that cannot be opened: {reason}")
        named = [(s.file_field, str(file)), (s.message_field, reason)]
        row = Batch.of(Column.of(Field(name), [value]) for name, value in named if name.strip())
        return [Rejected(row, [Failure(0, str(file))])] if len(row) and self.step.copy.has_error_hop else []

    def _note(self, folder: str, extension: str, about: File | None, lines: Iterable[object]) -> None:
        if folder and about and (content := "".join(f"{line}{os.linesep}" for line in lines)):
            file = locate(folder).child(".".join(filter(None, (about.name, self.stamp, extension))))
            file.parent.make_folder()
            with file.write(append=file.url in self.begun) as stream:
                stream.write(content.encode())
            self.begun.add(file.url)
            self.step.add_result_file(file)
