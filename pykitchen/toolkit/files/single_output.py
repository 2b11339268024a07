"""An output file that appears under its name only once the step has written all of it."""

from contextlib import ExitStack
from typing import Any, BinaryIO

from pykitchen.api import File, KettleError, Step


class _Abandoned(Exception):
    pass


class WholeFile:
    """Unless `publish` is called before the step ends, an older file stays as it was."""

    def __init__(self, step: Step[Any], file: File, overwrite: bool = True) -> None:
        self.file = file
        self.overwrite = overwrite
        self._refuse_existing()
        self._open = ExitStack()
        self.stream: BinaryIO = self._open.enter_context(file.replace())
        step.resources.callback(self._open.__exit__, _Abandoned, _Abandoned(), None)

    def publish(self) -> None:
        self._refuse_existing()
        self._open.close()

    def _refuse_existing(self) -> None:
        if not self.overwrite and self.file.exists():
            raise KettleError(f"{self.file} exists already, and the step is set not to overwrite it")


def claim(step: Step[Any], file: File) -> File:
    """Of two writers of one file, only the last would leave its rows."""
    if step.context.shared((WholeFile, file.url), step) is not step:
        raise KettleError(
            f"Several steps or copies write {file}. Give each its own name, as with ${{Internal.Step.CopyNr}}."
        )
    return file
