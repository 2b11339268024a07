"""What Zip and Unzip share."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from pykitchen.api import File, KettleError, Tags, locate, named, tag
from pykitchen.core.stop import Stop
from pykitchen.storage import zips
from pykitchen.toolkit.files.finding import FileName, folder_at, move

DELETE = 1
MOVE = 2


class Afterwards(Tags):
    """What becomes of the sources, once all is written."""

    action: int = tag("afterzip|afterunzip", "0 keeps them, 1 deletes them, 2 moves them.")
    folder: FileName = tag("movetodirectory", "Where they are moved to.", variables=True)
    make_folder: bool = tag("createMoveToDirectory|create_move_to_directory", "Create that folder.")

    def written(self, sources: list[str]) -> list[str]:
        """For the effects."""
        if self.action == MOVE:
            return sources + named(self.folder)
        return sources if self.action == DELETE else []

    def prepare(self) -> None:
        if self.action == MOVE:
            folder_at(locate(self.folder), self.make_folder)

    def apply(self, file: File) -> None:
        if self.action == DELETE:
            file.delete()
        elif self.action == MOVE:
            move(file, locate(self.folder).child(file.name))


@contextmanager
def opened(file: File) -> Iterator[zipfile.ZipFile]:
    try:
        with file.read() as stream, zipfile.ZipFile(stream) as archive:
            if any(map(zips.is_encrypted, archive.infolist())):
                raise KettleError(f"{file} has a password, which is not supported")
            yield archive
    except UnicodeDecodeError:
        encoding = zips.names_charset()
        raise KettleError(f"The names in {file} are not {encoding}. Set PYKITCHEN_ZIP_ENCODING, say to GBK.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise KettleError(f"{file} cannot be read as a zip archive: {error}") from None


def pour(source: IO[bytes], target: IO[bytes], stop: Stop) -> None:
    while chunk := source.read(1 << 20):
        stop.check()
        target.write(chunk)
