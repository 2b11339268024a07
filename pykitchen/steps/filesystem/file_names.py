"""Get file names.

>>> write("in/a.csv", "12345")
>>> write("in/b.txt", "")
>>> two = step("SelectValues", fields=fields("short_filename, size"))
>>> show(step("GetFileNames", file={"name": "in", "filemask": ".*csv"}), two)
short_filename | size
a.csv | 5
"""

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
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*settings.files.names, unknown=settings.from_rows))

    def start(self) -> None:
        settings = self.settings
        if not settings.from_rows:
            selection = settings.files.select(settings.kind)
            self.listed = selection.require() if selection.files or not settings.may_be_empty else []

    def search(self, batch: Batch) -> Iterator[list[File]]:
        settings = self.settings
        filters = (
            batch[field].texts() if field else [""] * len(batch)
            for field in (settings.wildcard_field, settings.exclusion_field)
        )
        for texts in zip(batch[settings.name_field].texts(), *filters, strict=True):
            self.stop.check()
            name, wildcard, exclusion = (self.variables.expand(text or "") for text in texts)
            if name:
                yield select(
                    [Choice(locate(name), wildcard, exclusion, subfolders=settings.subfolders)], settings.kind
                ).files
            else:
                yield []

    def found(self, file: File) -> None:
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by a get file names step")
