"""Get file names."""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, Field, File, Type, locate, named, tag
from pykitchen.toolkit.files import listing
from pykitchen.toolkit.files.selection import Choice, Kind, select


class Settings(listing.ListingSettings):
    kind: Kind = tag("filter/filterfiletype", "Whether files, folders or both are listed.", default=Kind.FILES)
    may_be_empty: bool = tag("doNotFailIfNoFile", "If nothing at all is found, nothing is required.")
    to_result: bool = tag("isaddresult", "Add the files to the result.")
    from_rows: bool = tag("filefield", "Rows say where to look.")
    name_field: str = tag("filename_Field", "The field with the file or folder.")
    wildcard_field: str = tag("wildcard_Field", "The field with the names to take.")
    exclusion_field: str = tag("exclude_wildcard_Field", "The field with the names to skip.")
    subfolders: bool = tag("dynamic_include_subfolders", "Search those folders at every depth.")


class GetFileNames(listing.Listing[Settings]):
    facts = [
        *listing.names("filename", "short_filename"),
        (Field("type", length=500), lambda _, status: "folder" if status.is_folder else "file"),
        (Field("exists", Type.BOOLEAN), lambda *_: True),
        *listing.STATE,
        (Field("size", Type.INTEGER, 10, 0), lambda _, status: None if status.is_folder else status.size),
        listing.EXTENSION,
        *listing.ADDRESSES,
    ]

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(*s.files.names, unknown=s.from_rows))

    def start(self) -> None:
        s = self.settings
        if not s.from_rows:
            selection = s.files.select(s.kind)
            self.listed = selection.require() if selection.files or not s.may_be_empty else []

    def search(self, batch: Batch) -> Iterator[list[File]]:
        s = self.settings
        filters = (
            batch[field].texts() if field else [""] * len(batch) for field in (s.wildcard_field, s.exclusion_field)
        )
        for texts in zip(batch[s.name_field].texts(), *filters, strict=True):
            self.stop.check()
            name, wildcard, exclusion = (self.variables.expand(text or "") for text in texts)
            yield select([Choice(locate(name), wildcard, exclusion, False, s.subfolders)], s.kind).files if name else []

    def found(self, file: File) -> None:
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by a get file names step")
