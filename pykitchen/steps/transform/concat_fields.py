"""Concat fields: joins fields into one, as Text file output would write them.

>>> joining = step("ConcatFields", separator="-", ConcatFields={"targetFieldName": "code"})
>>> show(grid("country, number", [("FR", "75")]), joining)
country | number | code
FR | 75 | FR-75
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, Fields, Operator, Unsupported, always, tag
from pykitchen.formats.text.typed import injection_keys
from pykitchen.toolkit.text.delimited import Delimited, OutputField


class JoinedField(OutputField, inject=injection_keys("CONCAT_", name="FIELDNAME", trim="TRIM", null_text="NULL")):
    pass


class Settings(Delimited):
    fields: tuple[JoinedField, ...] = tag("fields/field", "The fields to join; none joins all.")
    target: str = tag("ConcatFields/targetFieldName", "The new field.", required=True, inject="TARGET_FIELDNAME")
    length: int = tag("ConcatFields/targetFieldLength", "Its length.", inject="TARGET_LENGTH")
    remove: bool = tag("ConcatFields/removeSelectedFields", "Drop the joined fields.", inject="REMOVE_FIELDS")
    encoding: str = tag("encoding", "The new field's charset.", inject="ENCODING")
    has_header: bool = tag("header", "A first row holds the joined names.", inject="HEADER")
    has_footer: bool = tag("footer", "A last row holds the joined names.", inject="FOOTER")
    appends: bool = tag("file/append", "Turns the header off.")
    split_every: int = tag(
        "file/splitevery",
        "Repeats the footer.",
        variables=True,
        inject="SPLIT_EVERY",
        code="file_split_rows|file_split",
    )
    last_line: str = tag("endedLine", "The text of one more row at the end.", variables=True, inject="ADD_ENDING_LINE")
    no_effect = ("format", "compression", "fileNameInField", "fileNameField", "create_parent_folder", "file")
    stored_as = {
        "": "zipped|file_name|file_extention|file_servlet_output|do_not_open_new_file_init|add_to_result_filenames"
        "|file_add_stepnr|file_add_partnr|file_add_date|file_add_time|SpecifyFormat|date_time_format"
    }

    def validate(self) -> None:
        if self.has_footer and self.split_every > 0:
            raise Unsupported("A footer that repeats (<footer> with <splitevery>) is not supported")

    def dumped(self, batch: Batch) -> pl.Series:
        """Java's own texts, without masks."""
        cells = [batch[each.name].java_texts().fill_null(each.null_text) for each in self.fields]
        cells = cells or [column.java_texts().fill_null("") for column in batch.columns]
        edge = self.enclosure if self.force_enclosure else ""
        return pl.select(edge + pl.concat_str(cells, separator=edge + self.separator + edge) + edge).to_series()


class ConcatFields(Operator[Settings]):
    injection_replaces_lists = True
    effects = always(ROW_BY_ROW)

    def start(self) -> None:
        self.layout: Fields | None = None
        """That of the incoming rows, once there is one."""

    def process(self, batch: Batch) -> Iterator[Batch]:
        settings = self.settings
        joined = self._with(batch, settings.dumped(batch) if settings.fast_dump else settings.lines(batch))
        if self.layout is None and len(batch):
            self.layout = batch.fields
            if settings.has_header and not settings.appends:
                yield self._own_row(self.layout)
        yield joined

    def finish(self) -> Iterator[Batch]:
        if self.layout is not None and self.settings.has_footer:
            yield self._own_row(self.layout)
        if self.layout is not None and self.settings.last_line.strip():
            yield self._own_row(self.layout, self.settings.last_line)

    def _own_row(self, layout: Fields, line: str = "") -> Batch:
        row = Batch.nulls(layout, 1)
        return self._with(row, pl.Series([line or self.settings.header(row)]))

    def _with(self, batch: Batch, lines: pl.Series) -> Batch:
        settings = self.settings
        if settings.remove:
            joined = {batch.fields.position(each.name) for each in settings.fields}
            batch = batch.dropping(joined) if joined else batch.select([])
        target = Field(settings.target, length=settings.length, precision=0, encoding=settings.encoding)
        if (position := batch.fields.find(settings.target)) is None:
            return batch.add(Column(target, lines))
        # As in Kettle, a field that has the name already gets the text, and the added one stays null.
        old = batch.fields[position]
        kept = old.but(lazy=False) if old.type == target.type else target.but(name=old.name)
        return batch.replace(position, Column(kept, lines)).add(Column(target, lines.clear(len(lines))))
