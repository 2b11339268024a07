"""Opens workbooks, and explains those that cannot be opened."""

import io
import itertools
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from pykitchen.core.errors import KettleError, Stopped
from pykitchen.formats.excel import biff, xlsx_mending
from pykitchen.formats.excel.book import XLS, Book, Format
from pykitchen.formats.text.compression import Budget, Compression
from pykitchen.storage import File

ZIP_MARK = b"PK\3\4"
"""How an xlsx or ods file starts."""
COMPOUND_MARK = b"\xd0\xcf\x11\xe0"
"""How an xls file starts, and any workbook that has a password."""

_BUILT_IN_PASSWORD = "VelvetSweatshop"
"""With this Excel encrypts the workbooks that it opens without asking."""


@contextmanager
def explaining(file: File) -> Iterator[None]:
    """Turns what a library makes of a damaged file, a panic of native code included, into a message."""
    try:
        yield
    except (KettleError, Stopped, KeyboardInterrupt, GeneratorExit, MemoryError):
        raise
    except BaseException as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise KettleError(f"{file} cannot be read as a workbook: {error}. Save it again as xlsx, xls or ods.") from None


def book_class(kind: Format) -> type[Book]:
    if kind == XLS:
        from pykitchen.formats.excel.xls import XlsBook

        return XlsBook
    from pykitchen.formats.excel.xlsx import XlsxBook

    return XlsxBook


def content_of(file: File) -> bytes:
    """Of a workbook that is to be changed."""
    content = _untested(file)
    if content.startswith(ZIP_MARK):
        with explaining(file), zipfile.ZipFile(io.BytesIO(content)) as archive:
            if damaged := archive.testzip():  # also finds a part that is larger than it claims
                raise ValueError(f"its part {damaged} is damaged")
    return content


def _untested(file: File) -> bytes:
    content = file.read_bytes()
    if not content.startswith((ZIP_MARK, COMPOUND_MARK)):
        found = f"starts with [{content[:40].decode('ascii', 'replace').strip()}]" if content else "is empty"
        raise KettleError(f"{file} is not a workbook: it {found}. Save it as xlsx, xls or ods.")
    return _limited(content, file)


def _limited(content: bytes, file: File) -> bytes:
    """The content, unless it is an archive that claims to expand past the limit."""
    if content.startswith(ZIP_MARK):
        with explaining(file), zipfile.ZipFile(io.BytesIO(content)) as archive:
            budget = Budget(file, len(content), Compression.ZIP)
            budget.spend(sum(member.file_size for member in archive.infolist()))
    return content


def readable(file: File, password: str) -> bytes:
    """The content, decrypted. An xls file gets a new container: Calamine refuses those that Kettle writes."""
    content = _untested(file)
    with explaining(file):
        if content.startswith(COMPOUND_MARK) and _is_encrypted(content):
            content = _decrypted(content, file, password)
        if content.startswith(ZIP_MARK):
            return content
        return _contained(_stream(content, "Workbook") or _stream(content, "Book"))


def without_date_formats(content: bytes) -> bytes:
    """Of a workbook that is `readable`: one in which each date is its serial number."""
    if content.startswith(ZIP_MARK):
        return xlsx_mending.without_styles(content)
    stream = _stream(content, "Workbook")
    head = b"".join(
        biff.patched(each, 6, 0) if biff.word(each) == biff.Id.STYLE else each for each in biff.split(stream)
    )
    return _contained(head + stream[len(head) :])


def _contained(stream: bytes) -> bytes:
    from xlwt.CompoundDoc import XlsDoc

    content = io.BytesIO()
    XlsDoc().save(content, stream)
    return content.getvalue()


def _stream(content: bytes, name: str) -> bytes:
    import olefile

    with olefile.OleFileIO(io.BytesIO(content)) as compound:
        return bytes(compound.openstream(name).read()) if compound.exists(name) else b""


def _is_encrypted(content: bytes) -> bool:
    first = itertools.islice(biff.split(_stream(content, "Workbook")), 3)
    return bool(biff.positions(list(first), biff.Id.FILE_PASSWORD) or _stream(content, "EncryptionInfo"))


def _decrypted(content: bytes, file: File, password: str) -> bytes:
    import msoffcrypto

    plain = io.BytesIO()
    try:
        office = msoffcrypto.OfficeFile(io.BytesIO(content))
        office.load_key(password=password or _BUILT_IN_PASSWORD)
        office.decrypt(plain)
    except msoffcrypto.exceptions.DecryptionError:
        problem = "the step's password does not open it" if password else "the step has none"
        raise KettleError(f"{file} is protected by a password, and {problem}") from None
    return _limited(plain.getvalue(), file)
