"""Check if file is locked.

>>> write("a.txt", "")
>>> show(grid("name", ["a.txt"]), step("FileLocked", filenamefield="name", resultfieldname="locked"))
name | locked
a.txt | False
"""

import os

from pykitchen.api import UNKNOWN, Effects, Field, File, Tags, Type, always, locate, tag
from pykitchen.storage import LocalFile
from pykitchen.toolkit.each_row import EachRow, Row


class Settings(Tags):
    name_field: str = tag("filenamefield", "The field with the name.", required=True)
    result_field: str = tag("resultfieldname", "Field for whether it is locked.", required=True)
    to_result: bool = tag("addresultfilenames", "Add the files to the result.")


class FileLocked(EachRow[Settings]):
    error_code = "FileLocked001"
    effects = always(Effects(reads_files=[UNKNOWN]))

    def start(self) -> None:
        self.reads = [self.settings.name_field]
        self.adds = [Field(self.settings.result_field, Type.BOOLEAN)]

    def handle(self, row: Row) -> tuple[bool]:
        if not (name := row[self.settings.name_field]):
            return (False,)
        file = locate(name)
        if self.settings.to_result:
            self.add_result_file(file, comment="File was checked by a File locked step")
        return (is_locked(file),)


def is_locked(file: File) -> bool:
    """Kettle's test: the file cannot be renamed to its own name. Only Windows refuses that for an open file."""
    if not isinstance(file, LocalFile) or not file.exists():
        return False
    try:
        os.rename(file.path, file.path)
    except OSError:
        return True
    return not os.access(file.path, os.W_OK)
