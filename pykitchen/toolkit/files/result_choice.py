"""How an entry chooses among the result files."""

from pykitchen.api import File, tag
from pykitchen.toolkit.files.finding import (
    FileTags,
)
from pykitchen.toolkit.files.selection import matches


class Choosing(FileTags):
    has_wildcard: bool = tag("specify_wildcard", "Take only some of the result files.")
    wildcard: str = tag("wildcard", "The names to take.", variables=True)
    exclusion: str = tag("wildcardexclude", "The names to leave.", variables=True)
    no_effect = ("foldername",)

    def takes(self, file: File) -> bool:
        return not self.has_wildcard or matches(file.name, self.wildcard, self.exclusion)
