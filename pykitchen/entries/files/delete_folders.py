"""Delete folders.

>>> write("in/old/a.txt", "")
>>> write("in/new/b.txt", "")
>>> passes(entry("DELETE_FOLDERS", fields={"field": {"name": "in/old"}}))
True
>>> tree("in")
{'new/b.txt': ''}
"""

from pykitchen.api import Effects, File, Result, differences, named, tag
from pykitchen.toolkit.files.deleting import doomed
from pykitchen.toolkit.files.finding import (
    FileName,
    FileTags,
    folder_at,
    is_link,
)
from pykitchen.toolkit.files.tally import Success, Tallying, row_texts


class Settings(FileTags):
    names: tuple[FileName, ...] = tag("fields/field/name", "The folders, which go with all that they hold.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the names.")
    success: Success = tag(".", "What counts as success.")


class DeleteFolders(Tallying[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            writes_files=named(*settings.names, unknown=settings.from_rows), difference=differences.UNSET_VARIABLES
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        names = [name for (name,) in row_texts(previous.rows, "folder")] if settings.from_rows else settings.names
        for name in self.each(filter(None, names)):
            with self.attempt():
                folder = doomed(name, self.variables, wholly=True)
                if folder.exists():
                    self._remove(folder_at(folder))
                self.done += 1
        return self.outcome(previous).but(deleted=self.done)

    def _remove(self, file: File) -> None:
        self.stop.check()
        if not is_link(file) and file.is_folder():
            for child in file.children():
                self._remove(child)
        file.delete()
