"""What a file holds, as lines of text. Two programs never pack a workbook or an archive into the same bytes."""

import bz2
import email
import email.policy
import gzip
import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from email.message import EmailMessage
from pathlib import Path
from typing import IO

from pykitchen.storage import LocalFile
from pykitchen.tools.compare import table_files
from pykitchen.tools.compare.mail_sink import ENVELOPE
from pykitchen.tools.compare.rows import LOG_LINE

_HEADERS = (ENVELOPE, "From", "To", "Cc", "Reply-To", "Subject", "Importance", "X-Priority", "Sensitivity")
_MOST_NESTED = 4
_BYTES_A_LINE = 32

Lines = Iterator[bytes]


def is_log(path: Path) -> bool:
    """The two engines word their logs differently."""
    with path.open("rb") as file:
        return bool(re.match(LOG_LINE, file.read(100).decode("latin-1")))


class Reader:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._depth = 0

    def text_of(self, path: Path) -> Path:
        """The file itself if it is text, and otherwise a file in the scratch folder that tells its content."""
        convert = self._converter(path)
        if not convert:
            return path
        self._depth += 1
        try:
            return self._saved(convert(path))
        except Exception:  # each library has errors of its own for a damaged file, whose bytes can still be compared
            return self._saved(_in_hex(path))
        finally:
            self._depth -= 1

    def text_of_mail(self, path: Path) -> Path:
        return self._saved(self._mail(read_mail(path)))

    def _converter(self, path: Path) -> Callable[[Path], Lines] | None:
        with path.open("rb") as file:
            start = file.read(4096)
        by_mark: dict[bytes, Callable[[Path], Lines]] = {
            b"PK\x03\x04": self._zip,
            b"PK\x05\x06": self._zip,
            b"\x1f\x8b": lambda path: self._member(gzip.open(path)),  # noqa: SIM115
            b"BZh": lambda path: self._member(bz2.open(path)),  # noqa: SIM115
            b"\xd0\xcf\x11\xe0": _workbook,
            b"PAR1": _parquet,
            b"Obj\x01": _avro,
            b"\xff\xfe": _utf_16,
            b"\xfe\xff": _utf_16,
        }
        for mark, convert in by_mark.items() if self._depth < _MOST_NESTED else ():
            if start.startswith(mark):
                return convert
        return _in_hex if b"\0" in start else None

    def _saved(self, lines: Iterable[bytes]) -> Path:
        with tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as file:
            file.writelines(lines)
        return Path(file.name)

    def _member(self, stream: IO[bytes] | gzip.GzipFile) -> Lines:
        path = self._saved([])
        with stream, path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        if is_log(path):
            yield b"(a log)\n"
            return
        with self.text_of(path).open("rb") as text:
            yield from text

    def _zip(self, path: Path) -> Lines:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" in archive.namelist():
                yield from _workbook(path)
                return
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                yield table_files.line([f"=== {member.filename}"])
                yield from self._member(archive.open(member))

    def _mail(self, mail: EmailMessage) -> Lines:
        for header in _HEADERS:
            if mail[header]:
                yield table_files.line([f"{header}: {mail[header]}"])
        for part in mail.walk():
            if part.get_filename():
                yield table_files.line([f"=== {part.get_filename()}"])
                content = part.get_payload(decode=True)
                yield from self._member(io.BytesIO(content if isinstance(content, bytes) else b""))
            elif part.get_content_maintype() == "text":
                yield table_files.line([f"=== {part.get_content_type()}"])
                yield from (f"{line}\n".encode(errors="replace") for line in part.get_content().rstrip().splitlines())


def read_mail(path: Path) -> EmailMessage:
    return email.message_from_bytes(path.read_bytes(), policy=email.policy.default)


def _line(values: Iterable[object]) -> bytes:
    return table_files.line(None if value is None else str(value) for value in values)


def _workbook(path: Path) -> Lines:
    """The values of its cells, without their looks."""
    from pykitchen.formats.excel.opening import readable
    from pykitchen.formats.excel.reading import Workbook

    file = LocalFile(path)
    book = Workbook(file, readable(file, password=""))
    for name in book.names:
        yield _line([f"=== {name}"])
        for row in book.sheet(name, to_the_end=False).rows:
            yield _line(map(_cell, row)).rstrip(b"\t\n") + b"\n"


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return "" if value is None else value


def _parquet(path: Path) -> Lines:
    import polars as pl

    rows = pl.scan_parquet(path, glob=False)
    yield _line(f"{name} {kind}" for name, kind in rows.collect_schema().items())
    for batch in rows.collect_batches():
        yield from map(_line, batch.iter_rows())


def _avro(path: Path) -> Lines:
    import fastavro

    with path.open("rb") as file:
        for number, record in enumerate(fastavro.reader(file)):
            fields = record if isinstance(record, dict) else {"value": record}
            if number == 0:
                yield _line(fields)
            yield _line(fields.values())


def _utf_16(path: Path) -> Lines:
    with path.open("rb") as file:
        yield _line([f"=== UTF-16, {file.read(2).hex()}"])
    with path.open(encoding="utf-16", newline="") as text:
        yield from (line.encode() for line in text)


def _in_hex(path: Path) -> Lines:
    with path.open("rb") as file:
        while piece := file.read(_BYTES_A_LINE):
            yield piece.hex().encode() + b"\n"
