"""XBase input: reads dBase files."""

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
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(s.file, unknown=s.names_in_field))

    def run(self) -> Iterator[Batch]:
        s, layout = self.settings, None
        names = (name for _, name in names_in(self.read(s.name_step), s.name_field)) if s.names_in_field else [s.file]
        for file in map(locate, names):
            with file.read() as stream:
                table = Table(file, stream, text.charset(s.encoding))
                types = [slot.field.type for slot in table.slots]
                if types != (layout := layout or types):
                    raise KettleError(f"{file} has other columns than the first file")
                if table.unread:
                    self.log.minimal(f"{file}: the content of these columns is not read: {', '.join(table.unread)}")
                self.add_result_file(file, comment="File was read by an XBase input step")
                for batch in table.batches():
                    yield self._counted(batch.slice(0, s.limit - self.counts.input) if s.limit > 0 else batch, file)
                    if 0 < s.limit <= self.counts.input:
                        return

    def _counted(self, batch: Batch, file: File) -> Batch:
        s, first = self.settings, self.counts.input + 1
        self.counts.input += len(batch)
        if s.add_number and s.added_number:
            batch = batch.add(Column.of(Field(s.added_number, Type.INTEGER), range(first, first + len(batch))))
        if s.add_name:
            batch = batch.add(Column.of(Field(s.added_name, length=100), [unquote(file.url)]).repeated(len(batch)))
        return batch
