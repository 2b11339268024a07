"""File exists.

>>> write("a.txt", "")
>>> show(grid("name", ["a.txt", "b.txt"]), step("FileExists", filenamefield="name", resultfieldname="found"))
name | found
a.txt | True
b.txt | False
"""

from pykitchen.api import UNKNOWN, Effects, Field, Tags, Type, always, locate, tag
from pykitchen.toolkit.each_row import EachRow, Row


class Settings(Tags):
    name_field: str = tag("filenamefield", "The field with the name.", required=True)
    result_field: str = tag("resultfieldname", "Field for whether it exists.", variables=True, required=True)
    add_type: bool = tag("includefiletype", "Add whether it is a file or a folder.")
    type_field: str = tag("filetypefieldname", "The field for that.", variables=True)
    to_result: bool = tag("addresultfilenames", "Add the files that exist to the result.")


class FileExists(EachRow[Settings]):
    error_code = "FileExistsO01"
    effects = always(Effects(reads_files=[UNKNOWN]))

    def start(self) -> None:
        settings = self.settings
        self.reads = [settings.name_field]
        self.adds = [
            Field(settings.result_field, Type.BOOLEAN),
            Field(settings.type_field if settings.add_type else ""),
        ]

    def handle(self, row: Row) -> tuple[bool, str | None]:
        name = row[self.settings.name_field]
        if not name:
            return False, None
        file = locate(name)
        status = file.status()
        if not status:
            return False, None
        if self.settings.to_result and not status.is_folder:
            self.add_result_file(file, comment="File was found by a File exists step")
        return True, "folder" if status.is_folder else "file"
