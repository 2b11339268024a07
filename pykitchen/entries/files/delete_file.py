"""Delete file.

>>> write("in/a.txt", "")
>>> passes(entry("DELETE_FILE", filename="in/a.txt"))
True
>>> tree("in")
{}
"""

from pykitchen.api import Effects, Entry, Result, differences, tag
from pykitchen.toolkit.files.deleting import doomed
from pykitchen.toolkit.files.finding import (
    FileName,
    FileTags,
)


class Settings(FileTags):
    name: FileName = tag("filename", "The file, or an empty folder.")
    must_exist: bool = tag("fail_if_file_not_exists", "Be false if it is missing.")


class DeleteFile(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[settings.name], difference=differences.UNSET_VARIABLES)

    def run(self, previous: Result) -> Result:
        file = doomed(self.settings.name, self.variables)
        if file.is_folder() and file.children():
            self.log.error(f"{file} is a folder that is not empty, so it stays")
        elif file.exists():
            file.delete()
        elif self.settings.must_exist:
            self.log.error(f"{file} does not exist")
            return previous.but(ok=False)
        return previous.passed()
