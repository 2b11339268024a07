"""Shell: runs a script, and is true if it exits with 0.

>>> passes(entry("SHELL", insertScript=True, script="echo ${WHO} > greeting"), parameters={"WHO": "world"})
True
>>> cat("greeting")
world
>>> passes(entry("SHELL", insertScript=True, script="exit 3"))
False
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from pykitchen.api import Batch, Effects, Result, locate, tag
from pykitchen.core import processes, threads
from pykitchen.storage import LocalFile
from pykitchen.toolkit.calls import cmd
from pykitchen.toolkit.calls.rounds import Rounds, RoundSettings
from pykitchen.values.text import charset

WINDOWS = os.name == "nt"
MAX_EXPORTED_BYTES = 128_000
"""Linux starts no program that has a longer variable in its environment."""
GRACE_SECONDS = 3
"""For output that a script's background programs keep open."""


class Settings(RoundSettings):
    has_text: bool = tag("insertScript", "Run the text, not the file.")
    text: str = tag("script", "The script; variables in it are replaced.", variables=True)
    file: str = tag("filename", "The script's file.", variables=True)
    folder: str = tag("work_directory", "Where it runs.", variables=True)


class Shell(Rounds[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            programs=[settings.text if settings.has_text else settings.file], writes_files=settings.log_file.names
        )

    def run_rounds(self, previous: Result) -> Result:
        result = previous
        script = self._script()
        for arguments in self._argument_lists(previous.rows):
            command = cmd.line(script, arguments) if WINDOWS else [*_interpreter(script), script, *arguments]
            status = self._run(command)
            result = previous.but(ok=not status, errors=1 if status else 0, exit_status=status)
            if status:
                self.log.basic(f"The script ended with exit status {status}")
                break
        return result

    def _argument_lists(self, rows: Batch) -> Iterator[Sequence[str]]:
        settings = self.settings
        for piece in rows.pieces(1) if settings.each_row else [rows]:
            yield self._row_arguments(piece) if settings.row_as_arguments else self._listed_arguments()

    def _listed_arguments(self) -> Sequence[str]:
        if WINDOWS:
            return [cmd.written(argument, self.variables.expand) for argument in self.written_arguments()]
        return self.listed_arguments()

    def _row_arguments(self, rows: Batch) -> Sequence[str]:
        values = [value or "" for row in rows.text_rows() for value in row]
        if WINDOWS:
            return [cmd.text(value) for value in values]
        return values if self.settings.each_row else [_as_kettle_quotes(value) for value in values]

    def _script(self) -> str:
        """A file that can be run: the named one, or else a private copy with this system's line ends."""
        settings = self.settings
        if settings.has_text:
            content = settings.text.encode(charset())
        else:
            file = locate(settings.file)
            content = file.read_bytes()
            if isinstance(file, LocalFile) and (WINDOWS or b"\r" not in content or b"\0" in content):
                return str(file.path)
        folder = self.resources.enter_context(tempfile.TemporaryDirectory())
        script = Path(folder, "script.bat" if WINDOWS else "script")
        script.write_bytes(re.sub(rb"\r*\n|\r", os.linesep.encode(), content.removeprefix(b"\xef\xbb\xbf")))
        return str(script)

    def _run(self, command: str | list[str]) -> int:
        folder = str(locate(self.settings.folder)) if self.settings.folder.strip() else ""
        with processes.started(command, self.stop, folder, self._exported()) as script:
            readers = [
                threads.start(_log_lines, script.stdout, "stdout", self.log.basic),
                threads.start(_log_lines, script.stderr, "stderr", self.log.error),
            ]
            status = script.wait()
        for reader in readers:
            reader.join(GRACE_SECONDS)
        return status if status >= 0 else 128 - status

    def _exported(self) -> dict[str, str]:
        ignored = self.variables.get("SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE", "").split(",")
        variables = self.variables.copy()
        kept = {name: value for name, value in variables.items() if name not in ignored and _can_export(name, value)}
        return kept | cmd.VARIABLES if WINDOWS else kept


def _can_export(name: str, value: str) -> bool:
    if not name or "=" in name or "\0" in name + value:
        return False
    return len(os.fsencode(name + value)) < MAX_EXPORTED_BYTES


def _interpreter(script: str) -> list[str]:
    """What the script's first line names. So it need not be executable, nor on a file system that allows that."""
    with open(script, "rb") as file:
        first = file.readline(4096)
    if first.startswith(b"#!"):
        return os.fsdecode(first[2:]).strip().split(maxsplit=1)
    return [] if b"\0" in first else ["/bin/sh"]


def _as_kettle_quotes(value: str) -> str:
    return f"'{value}'" if "'" not in value and (" " in value or "=" in value) else value


def _log_lines(stream: IO[bytes] | None, name: str, write: Callable[[str], None]) -> None:
    assert stream
    with stream:
        while line := stream.readline(1 << 16):
            write(f"({name}) {line.decode(charset(), 'replace')}")
