"""Kettle's file names and URLs. Every step and entry reads and writes files through `locate`."""

import importlib.util
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError, MissingExtra, NotInstalled, Unsupported
from pykitchen.storage import path_map
from pykitchen.storage.address import escaped, normal, split
from pykitchen.storage.context import working_for
from pykitchen.storage.file import File
from pykitchen.storage.local import LocalFile

__all__ = ["File", "LocalFile", "check", "locate", "working_for"]

_HDFS = ("hdfs", "webhdfs", "swebhdfs", "hc")
_S3 = ("s3", "s3n", "s3a")
_ARCHIVES = ("zip", "jar", "tar", "tgz", "tbz2", "gz", "bz2")
_SCHEME = re.compile(rf"({'|'.join(_ARCHIVES)}|[a-z][a-z0-9]+(?=:(?:[/\\]|[a-z][a-z0-9]*:))):", re.IGNORECASE)
_EXTRAS = {
    **dict.fromkeys(_HDFS, ("hdfs", "hadoop")),
    **dict.fromkeys(_S3, ("boto3", "s3")),
    "sftp": ("paramiko", "ssh"),
}
"""The library that a scheme needs, and the extra that has it."""


@environment.owned
def checks() -> list[Callable[[LocalFile], None]]:
    """Each is shown the local files that are located, and may refuse one. A cluster's worker has such a check."""
    return []


def locate(name: str, base: Path | None = None) -> File:
    """The file that a name means. A relative name starts from `base`, by default the installation folder."""
    if not name.strip():
        raise KettleError("A file name is empty")
    file = _located(name, base)
    if isinstance(file, LocalFile):
        for each in checks():
            each(file)
    return file


def _located(name: str, base: Path | None) -> File:
    if found := path_map.mapped(_plain(name)):
        target, rest = found
        if _is_local(target):
            return LocalFile(path_map.case_blind(_local(target, base).path, rest))
        if _is_local(name):
            rest = escaped(rest)
        name = f"{target}/{rest}"
    return _local(name, base) if _is_local(name) else _at_url(name.strip(), base)


def check(name: str) -> None:
    """Raise `Unsupported` if files of this name's scheme cannot be handled. Nothing is opened."""
    found = path_map.mapped(_plain(name))
    _check(found[0] if found else name)


def _check(name: str) -> None:
    scheme = _scheme(name)
    if scheme in _ARCHIVES:
        check(name[len(scheme) + 1 :])
    elif scheme in _EXTRAS:
        library, extra = _EXTRAS[scheme]
        if not importlib.util.find_spec(library):
            raise MissingExtra(f"A file at an {scheme}: address", extra)
    elif scheme == "pvfs":
        raise NotInstalled(f"Say where the VFS connection points, as in {path_map.SETTING}=pvfs://Name=s3://s3")
    elif scheme not in ("", "file", "ftp", "ftps", "http", "https"):
        raise Unsupported(f"Files at {scheme}: addresses are not supported")


def _scheme(name: str) -> str:
    found = _SCHEME.match(name.lstrip())
    return found[1].lower() if found else ""


def _is_local(name: str) -> bool:
    return _scheme(name) in ("", "file")


def _plain(name: str) -> str:
    """With forward slashes, and a `file:` URL as its path."""
    path = name.replace("\\", "/")
    if _scheme(name) != "file":
        return path
    path = unquote(path.partition(":")[2])
    is_share = path.startswith("////") or re.match("//[^/]", path)
    return ("//" if is_share else "/") + path.lstrip("/")


def _at_url(name: str, base: Path | None) -> File:
    scheme = _scheme(name)
    _check(name)
    if scheme in _ARCHIVES:
        from pykitchen.storage.archives import inside

        outer = name[len(scheme) + 1 :]
        found = re.fullmatch(r"(.*)!([/\\].*|)", outer)
        if not found:
            return inside(scheme, locate(outer, base), "/")
        return inside(scheme, locate(found[1], base), unquote(found[2]))
    return _remote(scheme, name)


def _local(name: str, base: Path | None) -> LocalFile:
    path_map.refuse_unmapped(name)
    extra_slashes = "^/+(?=[A-Za-z]:)" if os.name == "nt" else "^/+(?=/)"
    path = re.sub(extra_slashes, "", _plain(name))
    return LocalFile(Path(os.path.normpath((base or system.install_folder()) / path)))


def _remote(scheme: str, url: str) -> File:
    if scheme == "hc":
        from pykitchen.storage import clusters

        url = clusters.resolved(url)
    address, written = split(url)
    path = normal(unquote(written))
    if scheme in _HDFS:
        from pykitchen.storage.hdfs import HdfsFile

        return HdfsFile(address, path)
    if scheme in _S3:
        from pykitchen.storage.s3 import S3File

        return S3File.at(address, path)
    if not address.host:
        raise KettleError(f"An {scheme}: address names no host")
    if scheme == "sftp":
        from pykitchen.storage.sftp import SftpFile

        return SftpFile(address, path)
    if scheme in ("ftp", "ftps"):
        from pykitchen.storage.ftp import FtpFile

        return FtpFile(address, path)
    from pykitchen.storage.web import WebFile

    return WebFile(address, written)
