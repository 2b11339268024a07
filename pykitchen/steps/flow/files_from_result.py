"""Get files from result: a row for each result file of the previous entry.

>>> first = transformation(grid("file", ["a.csv"]), step("FilesToResult", filename_field="file"), path="first.ktr")
>>> second = transformation(step("FilesFromResult"), step("RowsToResult"), path="second.ktr")
>>> is_listed = entry("SIMPLE_EVAL", fieldname="filename", comparevalue="a.csv")
>>> passes(entry("TRANS", "first", filename=first), entry("TRANS", "second", filename=second), is_listed)
True
"""

from collections.abc import Iterator
from urllib.parse import unquote

from pykitchen.api import NOTHING, Batch, Column, Field, NoSettings, Step, Type, always
from pykitchen.core import system
from pykitchen.toolkit.file_kinds import KIND_NAMES


class GetFilesFromResult(Step[NoSettings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        files = self.context.previous.files.values()
        shown = str if system.switch("KETTLE_RETURN_ESCAPED_URI_STRINGS") else unquote
        self.counts.read += len(files)
        yield Batch.of(
            [
                Column.of(Field("type"), (KIND_NAMES[each.kind] for each in files)),
                Column.of(Field("filename"), (each.file.name for each in files)),
                Column.of(Field("path"), (shown(each.file.url) for each in files)),
                Column.of(Field("parentorigin"), (each.parent or None for each in files)),
                Column.of(Field("origin"), (each.origin or None for each in files)),
                Column.of(Field("comment"), (each.comment or None for each in files)),
                Column.of(Field("timestamp", Type.DATE), (self.context.started for _ in files)),
            ]
        )
