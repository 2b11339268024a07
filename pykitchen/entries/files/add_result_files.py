"""Add filenames to result.

>>> write("in/a.txt", "text")
>>> add = entry("ADD_RESULT_FILENAMES", fields={"field": {"name": "in"}})
>>> passes(add, entry("COPY_MOVE_RESULT_FILENAMES", destination_folder="out", CreateDestinationFolder=True))
True
>>> tree("out")
{'a.txt': 'text'}
"""

from pykitchen.api import Result, locate, tag
from pykitchen.toolkit.files.finding import existing, files_in
from pykitchen.toolkit.files.tally import PlaceSettings, ReadingPlaces


class Settings(PlaceSettings):
    clear: bool = tag("delete_all_before", "Drop the result files first.")


class AddResultFiles(ReadingPlaces[Settings]):
    ends_at_error = False

    def run(self, previous: Result) -> Result:
        settings = self.settings
        for name, wildcard in self.each(self.places(previous)):
            with self.attempt():
                self.added.extend(files_in(existing(locate(name)), wildcard, settings.subfolders))
        return self.outcome(previous.but(files={}) if settings.clear else previous)
