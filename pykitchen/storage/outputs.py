"""The files that a step writes row by row. They take the place of older ones together, once all are whole."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

from pykitchen.storage.drafts import Draft
from pykitchen.storage.file import File
from pykitchen.storage.local import LocalFile


class OutputFiles:
    def __init__(self, owner: object, in_sight: bool, leaves_part: bool) -> None:
        """`owner` stands for the run, whose steps may share a file.

        `in_sight`: later steps may read the files while rows still flow.
        `leaves_part`: a local file that replaces none stays after a failure.
        """
        self._owner = owner
        self._in_sight = in_sight
        self._leaves_part = leaves_part
        self._drafts: dict[File, Draft] = {}
        self._withheld: set[File] = set()

    def __contains__(self, file: File) -> bool:
        return file in self._drafts

    @contextmanager
    def open(self, file: File, append: bool = False) -> Iterator[BinaryIO]:
        if file not in self._drafts:
            self._drafts[file] = self._draft(file, append)
        draft = self._drafts[file]
        with draft.open(append) as stream:
            yield stream
        if self._in_sight and not draft.in_sight:
            self._publish(file)

    def publish(self) -> None:
        """Call it once the streams are closed."""
        for file in list(self._drafts):
            self._publish(file)

    def discard(self) -> set[File]:
        """Drop what is not published. Gives the files that hold nothing of what was written."""
        with ExitStack() as all_of_them:
            while self._drafts:
                all_of_them.callback(self._drafts.popitem()[1].discard)
        return self._withheld

    def _publish(self, file: File) -> None:
        self._drafts.pop(file).publish()
        self._withheld.discard(file)

    def _draft(self, file: File, append: bool) -> Draft:
        if not isinstance(file, LocalFile):
            self._withheld.add(file)
            return file.draft(append)
        if not append and (file.path.is_file() or not self._leaves_part):
            self._withheld.add(file)
        return file.shared_draft(self._owner, append, self._in_sight, self._leaves_part)
