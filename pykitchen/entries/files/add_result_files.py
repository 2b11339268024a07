"""Add filenames to result.

>>> write("in/a.txt", "text")
>>> add = entry("ADD_RESULT_FILENAMES", fields={"field": {"name": "in"}})
>>> passes(add, entry("COPY_MOVE_RESULT_FILENAMES", destination_folder="out", CreateDestinationFolder=True))
True
>>> tree("out")
{'a.txt': 'text'}
"""

from pykitchen.api import Effects, Result, locate, named, tag
from pykitchen.toolkit.files.finding import (
    FileTags,
    Place,
    existing,
    files_in,
)
from pykitchen.toolkit.files.tally import Tallying


class Settings(FileTags):
    places: tuple[Place, ...] = tag("fields/field", "What to add.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the name and the wildcard.")
    subfolders: bool = tag("include_subfolders", "Add files in subfolders too.")
    clear: bool = tag("delete_all_before", "Drop the result files first.")


class AddResultFiles(Tallying[Settings]):
    ends_at_error = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*(each.name for each in settings.places), unknown=settings.from_rows))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        listed = ((place.name, place.wildcard) for place in settings.places)
        rows = previous.rows if settings.from_rows else None
        for name, wildcard in self.each(self.lines(rows, listed, "name", "wildcard")):
            with self.attempt():
                self.added.extend(files_in(existing(locate(name)), wildcard, settings.subfolders))
        return self.outcome(previous.but(files={}) if settings.clear else previous)
