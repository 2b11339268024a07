"""Delete files.

>>> write("in/a.tmp", "")
>>> write("in/b.txt", "")
>>> passes(entry("DELETE_FILES", fields={"field": {"name": "in", "filemask": ".*tmp"}}))
True
>>> tree("in")
{'b.txt': ''}
"""

from pykitchen.api import Effects, KettleError, Result, differences, named, tag
from pykitchen.core.variables import unresolved
from pykitchen.toolkit.files.deleting import doomed
from pykitchen.toolkit.files.finding import (
    FileTags,
    Place,
    behind_link,
    files_in,
)
from pykitchen.toolkit.files.tally import Tallying, row_texts


class Settings(FileTags):
    places: tuple[Place, ...] = tag("fields/field", "What to delete. Folders themselves stay.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the name and the wildcard.")
    subfolders: bool = tag("include_subfolders", "Delete in subfolders too.")


class DeleteFiles(Tallying[Settings]):
    ends_at_error = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            writes_files=named(*(each.name for each in settings.places), unknown=settings.from_rows),
            difference=differences.UNSET_VARIABLES,
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        if settings.from_rows:
            lines = row_texts(previous.rows, "name", "wildcard")
        else:
            lines = [[place.name, place.wildcard] for place in settings.places]
        for name, wildcard in self.each(lines):
            if name.strip():
                with self.attempt():
                    self._delete(name, wildcard)
        return self.outcome(previous)

    def _delete(self, name: str, written_wildcard: str) -> None:
        wildcard = self.variables.expand(written_wildcard)
        if written_wildcard and (not wildcard or unresolved(wildcard)):
            raise KettleError(f"Nothing is deleted at [{name}]: a variable in [{written_wildcard}] is empty or not set")
        place = doomed(name, self.variables)
        if not wildcard and place.is_folder():
            doomed(name, self.variables, wholly=True)
        for file in self.each(files_in(place, wildcard, self.settings.subfolders)):
            if not behind_link(file, place):
                file.delete()
                self.log.detailed(f"Deleted {file}")
