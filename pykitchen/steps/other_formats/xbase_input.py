"""XBase input: reads dBase files.

>>> import pathlib, struct
>>> header = struct.pack("<4xIHH20x11sc4xBB14x", 2, 65, 5, b"ITEM", b"C", 4, 0)  # two records of one text column
>>> _ = pathlib.Path("items.dbf").write_bytes(header + b"\\r" + b" nut " + b" bolt")
>>> show(step("XBaseInput", file_dbf="items.dbf", add_rownr=True, field_rownr="number"))
ITEM | number
nut | 1
bolt | 2
"""

from collections.abc import Iterator
from urllib.parse import unquote

from pykitchen.api import Batch, Column, Effects, Field, File, Info, KettleError, Step, Tags, Type, locate, named, tag
from pykitchen.formats.dbase.table import Table
from pykitchen.toolkit.files.selection import names_in
from pykitchen.values import text


class Settings(Tags):
    file: str = tag("file_dbf", "The file.", variables=True)
    names_in_field: bool = tag("accept_filenames", "Rows name the files instead.")
    name_step: Info = tag("accept_stepname", "The step that gives them.")
    name_field: str = tag("accept_field", "The field with the name.")
    encoding: str = tag("charset_name", "The charset.", default="ISO-8859-1")
    limit: int = tag("limit", "Stop after this many rows.")
    add_number: bool = tag("add_rownr", "Add the row's number.")
    added_number: str = tag("field_rownr", "The field for it.")
    add_name: bool = tag("include", "Add the file's name.")
    added_name: str = tag("include_field", "The field for it.")


class XBaseInput(Step[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(settings.file, unknown=settings.names_in_field))

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        first_types = None
        for file in self._files():
            with file.read() as stream:
                table = Table(file, stream, text.charset(settings.encoding))
                types = [slot.field.type for slot in table.slots]
                first_types = first_types or types
                if types != first_types:
                    raise KettleError(f"{file} has other columns than the first file")
                if table.unread:
                    self.log.minimal(f"{file}: the content of these columns is not read: {', '.join(table.unread)}")
                self.add_result_file(file, comment="File was read by an XBase input step")
                for batch in table.batches():
                    if settings.limit > 0:
                        batch = batch.slice(0, settings.limit - self.counts.input)
                    yield self._counted(batch, file)
                    if 0 < settings.limit <= self.counts.input:
                        return

    def _files(self) -> Iterator[File]:
        settings = self.settings
        if not settings.names_in_field:
            yield locate(settings.file)
            return
        for _, name in names_in(self.read(settings.name_step), settings.name_field):
            yield locate(name)

    def _counted(self, batch: Batch, file: File) -> Batch:
        settings = self.settings
        first = self.counts.input + 1
        self.counts.input += len(batch)
        if settings.add_number and settings.added_number:
            batch = batch.add(Column.of(Field(settings.added_number, Type.INTEGER), range(first, first + len(batch))))
        if settings.add_name:
            name = Column.of(Field(settings.added_name, length=100), [unquote(file.url)])
            batch = batch.add(name.repeated(len(batch)))
        return batch
