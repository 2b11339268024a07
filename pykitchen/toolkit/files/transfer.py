"""What Copy files and Move files share: which file goes where."""

import re
from collections.abc import Iterator
from typing import TypeVar

from pykitchen.api import File, KettleError, Result, Tags, named, tag
from pykitchen.toolkit.files.finding import FileName, FileTags, existing, files_in, folder_at, not_root, relative
from pykitchen.toolkit.files.selection import Kind, Locating
from pykitchen.toolkit.files.tally import Tallying

_SPOON_PREFIX = re.compile(r"^EMPTY_(?:SOURCE|DEST)_URL-\d+-")


class Pair(Tags):
    source: FileName = tag("source_filefolder", "A file or folder.")
    destination: FileName = tag("destination_filefolder", "Where it goes.")
    wildcard: str = tag("wildcard", "A regular expression for the whole of the names in a folder.")
    no_effect = ("source_configuration_name", "destination_configuration_name")

    @property
    def line(self) -> list[str]:
        return [_SPOON_PREFIX.sub("", text) for text in (self.source, self.destination, self.wildcard)]


class TransferSettings(FileTags):
    pairs: tuple[Pair, ...] = tag("fields/field", "What goes where.")
    from_rows: bool = tag("arg_from_previous", "The result rows give source, destination and wildcard.")
    subfolders: bool = tag("include_subfolders", "Take files in subfolders too.")
    empty_folders: bool = tag("copy_empty_folders|move_empty_folders", "Without a wildcard, take folders too.")
    to_file: bool = tag("destination_is_a_file", "The destination names the file, not its folder.")
    make_folder: bool = tag("create_destination_folder", "Create the destination's folder.")
    add_to_result: bool = tag("add_result_filesname", "Add the new files to the result files.")

    @property
    def removes(self) -> bool:
        return True

    @property
    def sources(self) -> list[str]:
        return named(*(pair.line[0] for pair in self.pairs), unknown=self.from_rows)

    @property
    def destinations(self) -> list[str]:
        return named(*(pair.line[1] for pair in self.pairs), unknown=self.from_rows)


T = TypeVar("T", bound=TransferSettings)


class Transfer(Locating, Tallying[T]):
    def transfer(self, file: File, target: File, source: File, destination: File) -> None:
        """Handle one file or subfolder of `source`, or `source` itself if that is a file."""
        raise NotImplementedError

    def run(self, previous: Result) -> Result:
        settings = self.settings
        listed = (pair.line for pair in settings.pairs)
        lines = self.lines(previous.rows if settings.from_rows else None, listed, "source", "destination", "wildcard")
        for source_name, destination_name, wildcard in self.each(line for line in lines if line[0] or line[1]):
            with self.attempt():
                source = existing(self.locate(source_name))
                destination = self.locate(destination_name)
                for file, target in self.each(self._routes(source, destination, wildcard)):
                    with self.attempt():
                        self.transfer(file, target, source, destination)
        return self.outcome(previous)

    def _routes(self, source: File, destination: File, wildcard: str) -> Iterator[tuple[File, File]]:
        settings = self.settings
        if settings.to_file and source.is_folder():
            raise KettleError(f"The folder {source} cannot become the file {destination}")
        if settings.removes:
            not_root(source)
        folder_at(destination.parent if settings.to_file else destination, settings.make_folder)
        if not source.is_folder():
            yield source, destination.child(source.name) if destination.is_folder() else destination
            return
        kind = Kind.ALL if settings.subfolders and settings.empty_folders and not wildcard else Kind.FILES
        inside = destination.url.rstrip("/") + "/"
        nested = inside.startswith(source.url.rstrip("/") + "/")
        for file in files_in(source, wildcard, settings.subfolders, kind):
            if not (
                nested and settings.subfolders and (file.url + "/").startswith(inside)
            ):  # those have arrived already
                yield file, destination.child(relative(file, source))
