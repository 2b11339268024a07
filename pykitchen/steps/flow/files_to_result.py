"""Set files in result: adds the files that a field names to the result.

>>> write("old.csv", "1")
>>> listing = transformation(grid("file", ["old.csv"]), step("FilesToResult", filename_field="file"))
>>> has_one = entry("EVAL", script="previous_result.getResultFilesList().size() == 1")
>>> passes(entry("TRANS", filename=listing), has_one)
True
"""

from pykitchen.api import NOTHING, Batch, Operator, Tags, always, locate, tag
from pykitchen.toolkit.file_kinds import kind_named
from pykitchen.values.exact import fail_where


class Settings(Tags):
    field: str = tag("filename_field", "The field with the file's name.", required=True)
    kind: str = tag("file_type", "GENERAL, LOG, ERRORLINE, ERROR or WARNING.")


class SetFilesInResult(Operator[Settings]):
    effects = always(NOTHING)

    def start(self) -> None:
        self.names: list[str] = []

    def process(self, batch: Batch) -> Batch:
        names = batch[self.settings.field].texts().fill_null("")
        fail_where(names == "", "The file name is empty", self.settings.field)
        self.names += names.to_list()
        return batch

    def finish(self) -> tuple[()]:
        kind = kind_named(self.settings.kind)
        for name in self.names:
            self.add_result_file(locate(name), kind)
        self.log.basic(f"Added {len(self.names)} filename(s) to the result of this transformation.")
        return ()
