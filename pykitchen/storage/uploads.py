"""Uploads to FTP and SFTP servers that leave no part of a file under its name.

A file that replaces none goes straight to its name, and is removed if it breaks off: servers for deliveries act on
each name that appears. One that replaces another is sent under a hidden name and then renamed, if the server allows.
"""

import hashlib
import posixpath
from contextlib import suppress
from io import BytesIO
from typing import IO

from pykitchen.core.errors import KettleError
from pykitchen.net.remote import RemoteFolder


def deliver(folder: RemoteFolder, source: IO[bytes], path: str, unseen: bool = False) -> None:
    """With `unseen`, a new file too gets its name only when it is whole."""
    older = folder.regular_file(path)
    path = older or path
    if (older or unseen) and _through_draft(folder, source, path, bool(older)):
        return
    source.seek(0)
    try:
        folder.upload(source, path)
    except BaseException:
        if source.tell():  # so the server has let the file be opened, and what it held is gone
            folder.tidy(path)
        raise


def _through_draft(folder: RemoteFolder, source: IO[bytes], path: str, replaces: bool) -> bool:
    """False if the server does not allow it, or if the draft cannot be given the older file's owner and permissions."""
    draft = _hidden(path)
    if not folder.may_rename(path):
        return False
    try:
        folder.upload(BytesIO(), draft)
        if replaces:
            folder.copy_access(path, draft)
    except KettleError:
        _remove(folder, draft)
        return False
    try:
        folder.upload(source, draft)
    except BaseException:
        folder.tidy(draft)
        raise
    try:
        rename_over(folder, draft, path)
    except KettleError:
        _remove(folder, draft)
        return False
    return True


def rename_over(folder: RemoteFolder, path: str, target: str) -> None:
    """On a server whose renaming replaces nothing, the older file steps aside until the new one is in place."""
    try:
        folder.rename(path, target)
        return
    except KettleError:
        if not (folder.regular_file(path) and folder.regular_file(target)):
            raise
    aside = _hidden(target, "older")
    _remove(folder, aside)
    folder.rename(target, aside)
    try:
        folder.rename(path, target)
    except KettleError:
        folder.rename(aside, target)
        raise
    _remove(folder, aside)


def _hidden(path: str, role: str = "") -> str:
    """The same for each run, so that the next one takes over what a kill has left."""
    folder, name = posixpath.split(path)
    return posixpath.join(folder, f".{hashlib.sha256(f'{role}/{name}'.encode()).hexdigest()[:32]}.part")


def _remove(folder: RemoteFolder, path: str) -> None:
    with suppress(KettleError):
        folder.delete(path)
