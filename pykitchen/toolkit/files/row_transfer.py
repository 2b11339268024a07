"""The base of steps that take a source and a target file from each row."""

from typing import TypeVar

from pykitchen.api import File, KettleError, Tags, locate, tag
from pykitchen.toolkit.each_row import EachRow, Row, filled


class TransferSettings(Tags):
    source_field: str = tag("sourcefilenamefield|filenamefield", "The field with the source file.")
    target_field: str = tag("targetfilenamefield", "The field with the target file.")
    make_folder: bool = tag("createparentfolder", "Create the target's folder.")


S = TypeVar("S", bound=TransferSettings)


class Transfer(EachRow[S]):
    def start(self) -> None:
        self.reads = [self.settings.source_field, self.settings.target_field]

    def source(self, row: Row) -> File:
        file = locate(filled(row, self.settings.source_field))
        status = file.status()
        if status is None or status.is_folder:
            raise KettleError(f"The source {file} {'is a folder' if status else 'does not exist'}")
        return file

    def target(self, row: Row, prepare: bool = True) -> File:
        file = locate(filled(row, self.settings.target_field))
        if file.is_folder():
            raise KettleError(f"The target {file} is a folder")
        if not file.parent.exists():
            if not self.settings.make_folder:
                raise KettleError(f"The folder {file.parent} does not exist, and the step is not set to create it")
            if prepare:
                file.parent.make_folder()
        return file
