"""Keeps posted files, each upload in a folder that is named after its content. No name in one can lead out of it."""

import hashlib
import io
import re
import shutil
import threading
import time
import uuid
import zipfile
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path

from pykitchen.core.errors import KettleError
from pykitchen.server.limits import MOST_ARCHIVE_MEMBERS, Limits
from pykitchen.server.replies import Refusal
from pykitchen.storage import zips

YOUNG_SECONDS = 600
"""An upload may not be on the list yet."""
_MEMBER_MARK = b"PK\x01\x02"
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._changing = threading.Lock()
        folder.mkdir(0o700, exist_ok=True)

    def keep(self, files: Mapping[str, bytes]) -> Path:
        """The folder that has these files, by their relative paths. So a job that is posted each night is one file."""
        digest = hashlib.sha256()
        for name, content in sorted(files.items()):
            digest.update(f"{name}\0{len(content)}\0".encode() + content)
        folder = self._folder / digest.hexdigest()[:24]
        with self._changing:
            for name, content in files.items():
                _restore(folder / inside(name), content)
            folder.touch()
        return folder

    def drop_all_but(self, used: Collection[str]) -> None:
        with self._changing:
            for folder in self._folder.iterdir():
                if folder.name not in used and folder.stat().st_mtime < time.time() - YOUNG_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)


def _restore(path: Path, content: bytes) -> None:
    """An earlier run of the same upload may have changed it, and another may be reading it."""
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(uuid.uuid4().hex)
        draft.write_bytes(content)
        draft.replace(path)


def inside(name: str) -> str:
    """The name as a relative path that stays in its folder, on any system."""
    parts = [part for part in name.replace("\\", "/").split("/") if part != "."]
    for part in parts or [""]:
        if not part.strip(". ") or "\0" in part or re.match("[A-Za-z]:", part) or _DEVICE.match(part):
            raise KettleError(f"The name [{name}] does not stay inside the folder of its upload")
    return "/".join(parts)


def file_name(name: str, suffix: str) -> str:
    """For a job or transformation that has come without a file."""
    plain = re.sub(r"[^\w -]", "_", name)[:60]
    return f"_{plain}{suffix}" if _DEVICE.match(plain) else f"{plain}{suffix}"


def unpacked(archive: bytes, limits: Limits) -> dict[str, bytes]:
    """By relative path. A link is read as a file that holds its target's name."""
    if archive.count(_MEMBER_MARK) > MOST_ARCHIVE_MEMBERS:  # before its table of contents is read
        raise Refusal(413, f"The archive has more than {MOST_ARCHIVE_MEMBERS:,} members")
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            members = [member for member in zipped.infolist() if not member.filename.endswith("/")]
            if sum(member.file_size for member in members) > limits.unpacked_bytes:
                raise Refusal(413, f"The archive unpacks to more than {limits.unpacked_bytes >> 20} MiB")
            return {inside(zips.listed_name(member)): _content(zipped, member) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise KettleError(f"The posted archive cannot be read as a zip file: {error}") from None


def _content(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more is inflated than the member has announced. zipfile can promise that only for these two methods."""
    if zips.is_encrypted(member) or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise KettleError(f"[{member.filename}] in the posted archive is encrypted, or is neither stored nor deflated")
    with zipped.open(member) as stream:
        return stream.read(member.file_size)
