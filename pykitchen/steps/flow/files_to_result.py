"""Set files in result: adds the files that a field names to the result."""

from pykitchen.api import NOTHING, BadRows, Batch, Failure, FileKind, Operator, Tags, always, locate, tag
from pykitchen.steps.flow.files_from_result import KIND_NAMES


class Settings(Tags):
    field: str = tag("filename_field", "The field with the file's name.", required=True)
    kind: str = tag("file_type", "GENERAL, LOG, ERRORLINE, ERROR or WARNING.")


class SetFilesInResult(Operator[Settings]):
    effects = always(NOTHING)

    def start(self) -> None:
        self.names: list[str] = []

    def process(self, batch: Batch) -> Batch:
        names = batch[self.settings.field].texts().fill_null("")
        if blank := (names == "").arg_true().to_list():
            raise BadRows([Failure(row, "The file name is empty", self.settings.field) for row in blank])
        self.names += names.to_list()
        return batch

    def finish(self) -> tuple[()]:
        wanted = self.settings.kind.lower()
        kinds = (kind for kind, name in KIND_NAMES.items() if wanted in (name.lower(), kind.value.lower()))
        kind = next(kinds, FileKind.GENERAL)
        for name in self.names:
            self.add_result_file(locate(name), kind)
        self.log.basic(f"Added {len(self.names)} filename(s) to the result of this transformation.")
        return ()
