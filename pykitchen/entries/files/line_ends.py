r"""Convert file between Windows and Unix.

>>> write("a.txt", "one\ntwo\n")
>>> passes(entry("DOS_UNIX_CONVERTER", fields={"field": {"source_filefolder": "a.txt", "ConversionType": "unixtodos"}}))
True
>>> from pathlib import Path
>>> Path("a.txt").read_bytes()
b'one\r\ntwo\r\n'
"""

from pykitchen.api import Effects, File, KettleError, Result, named, tag
from pykitchen.net.line_ends import with_line_ends
from pykitchen.storage import LocalFile
from pykitchen.toolkit.files.checking import Checking, CheckSettings
from pykitchen.toolkit.files.finding import Place


class Line(Place):
    direction: str = tag("ConversionType", "`dostounix`, `unixtodos`, or `guess` for the opposite of what it has.")


class Settings(CheckSettings):
    lines: tuple[Line, ...] = tag("fields/field", "The files.")


class ConvertLineEnds(Checking[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=named(*(each.name for each in settings.lines), unknown=settings.from_rows))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        listed = ((line.name, line.wildcard, line.direction) for line in settings.lines)
        rows = previous.rows if settings.from_rows else None
        return self.check_all(self.lines(rows, listed, "name", "wildcard", "conversion"), previous)

    def check(self, file: File, *options: str) -> None:
        ending = {"dostounix": b"\n", "unixtodos": b"\r\n"}.get(options[0].lower()) or _other_ending(file)
        mode = file.path.stat().st_mode if isinstance(file, LocalFile) else 0
        with file.replace() as converted, file.read() as content:
            for chunk in with_line_ends(content, ending):
                self.stop.check()
                if b"\0" in chunk:
                    raise KettleError(f"{file} is binary or UTF-16, so it is left as it is")
                converted.write(chunk)
        if isinstance(file, LocalFile):
            file.path.chmod(mode)


def _other_ending(file: File) -> bytes:
    with file.read() as content:
        is_dos = all(line.endswith(b"\r\n") for line in content if line.endswith(b"\n"))
    return b"\n" if is_dos else b"\r\n"
