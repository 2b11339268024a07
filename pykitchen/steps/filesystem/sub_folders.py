"""Get subfolder names, at every depth.

>>> write("in/2024/05/a.txt", "")
>>> show(step("GetSubFolders", file={"name": "in"}), step("SelectValues", fields=fields("short_folderName")))
short_folderName
2024
05
"""

from collections.abc import Iterable, Iterator

from pykitchen.api import Batch, Effects, Field, File, Type, locate, named, tag
from pykitchen.toolkit.files import listing
from pykitchen.toolkit.files.selection import Choice, Kind, select


class Settings(listing.ListingSettings):
    from_rows: bool = tag("foldername_dynamic", "Rows say where to look.")
    name_field: str = tag("foldername_field", "The field with the folder.", variables=True)


class GetSubFolders(listing.Listing[Settings]):
    facts = [
        *listing.names("folderName", "short_folderName"),
        *listing.STATE,
        *listing.ADDRESSES,
        (Field("childrens", Type.INTEGER, 10, 0), lambda folder, _: len(folder.children())),
    ]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*settings.files.names, unknown=settings.from_rows))

    def run(self) -> Iterator[Batch]:
        if not self.settings.from_rows:
            self.listed = _folders(self.settings.files.choices())
        return super().run()

    def search(self, batch: Batch) -> Iterator[list[File]]:
        for name in batch[self.settings.name_field].texts():
            self.stop.check()
            yield _folders([Choice(locate(self.variables.expand(name)))]) if name else []


def _folders(choices: Iterable[Choice]) -> list[File]:
    found = select((choice._replace(subfolders=True) for choice in choices), Kind.FOLDERS).require()
    return [folder for folder in found if folder.is_folder()]
