"""Get files from result: a row for each result file of the previous entry."""

from collections.abc import Iterator
from urllib.parse import unquote

from pykitchen.api import NOTHING, Batch, Column, Field, FileKind, NoSettings, Step, Type, always
from pykitchen.core import system

KIND_NAMES = {
    FileKind.GENERAL: "General",
    FileKind.LOG: "Log",
    FileKind.ERRORLINE: "Error line",
    FileKind.ERROR: "Error",
    FileKind.WARNING: "Warning",
}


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
