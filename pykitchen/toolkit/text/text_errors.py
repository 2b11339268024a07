"""What Text file input makes of the errors that it is told to ignore."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from pykitchen.api import Batch, Column, Failure, Field, Fields, File, Rejected, Step, Type, locate
from pykitchen.formats.text.typed import type_text
from pykitchen.toolkit.files.selection import Selection
from pykitchen.toolkit.text.text_settings import Errors
from pykitchen.values.date_mask import format_instant


class ErrorReport:
    def __init__(self, settings: Errors, step: Step[Any]) -> None:
        self.settings = settings
        self.step = step
        self.stamp = format_instant("ddMMyyyy-HHmmss")
        self.begun: set[str] = set()

    def columns(
        self, rows: Mapping[int, Sequence[Failure]], fields: Fields, texts: Sequence[pl.Series], numbers: pl.Series
    ) -> list[Column]:
        """The count, the names and the messages of each row's bad values."""

        def message(failure: Failure) -> str:
            position = fields.position(failure.field or "")
            field = fields[position]
            found = texts[position][failure.row]
            return (
                f"Couldn't parse field [{type_text(field)}] with value [{found}], format [{field.mask or 'null'}] "
                f"on data row [{numbers[failure.row]}]."
            )

        def column(field: Field, clean: Any, of: Callable[[Sequence[Failure]], Any]) -> Column:
            values = pl.repeat(clean, len(numbers), dtype=field.dtype, eager=True)
            if rows:
                values = values.scatter(list(rows), [of(failures) for failures in rows.values()])
            return Column(field, values)

        def names(failures: Sequence[Failure]) -> str:
            return "\t".join(str(failure.field) for failure in failures)

        def messages(failures: Sequence[Failure]) -> str:
            return os.linesep.join(map(message, failures))

        settings = self.settings
        if not settings.ignored:
            return []
        columns = []
        if settings.count_field:
            columns.append(column(Field(settings.count_field, Type.INTEGER, 10, 0), 0, len))
        if settings.names_field:
            columns.append(column(Field(settings.names_field), "", names))
        if settings.text_field:
            columns.append(column(Field(settings.text_field), "", messages))
        return columns

    def bad_lines(self, file: File | None, numbers: Iterable[int]) -> None:
        """Kettle counts these from 0."""
        self._note(self.settings.lines_folder, self.settings.lines_extension, file, (n - 1 for n in numbers))

    def lacking(self, selection: Selection) -> None:
        """Notes each required file that was not found."""
        for choice in selection.missing:
            self._missing(choice.file, "This file does not exist")
        for choice in selection.unmatched:
            self._missing(choice.file, "This file was not accessible")

    def skipped(self, file: File, reason: str) -> list[Rejected]:
        settings = self.settings
        self.step.log.basic(f"Skipped a file that cannot be opened: {reason}")
        named = [(settings.file_field, str(file)), (settings.message_field, reason)]
        row = Batch.of(Column.of(Field(name), [value]) for name, value in named if name.strip())
        return [Rejected(row, [Failure(0, str(file))])] if len(row) and self.step.copy.has_error_hop else []

    def _missing(self, file: File, note: str) -> None:
        self.step.log.basic(f"{file}: {note}")
        self._note(self.settings.missing_folder, self.settings.missing_extension, file, [note])

    def _note(self, folder: str, extension: str, about: File | None, lines: Iterable[object]) -> None:
        if not (folder and about):
            return
        content = "".join(f"{line}{os.linesep}" for line in lines)
        if not content:
            return
        file = locate(folder).child(".".join(filter(None, (about.name, self.stamp, extension))))
        file.parent.make_folder()
        with file.write(append=file.url in self.begun) as stream:
            stream.write(content.encode())
        self.begun.add(file.url)
        self.step.add_result_file(file)
