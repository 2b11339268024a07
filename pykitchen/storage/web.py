"""Files behind `http:` and `https:` URLs, which can only be read."""

import errno
import posixpath
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import BinaryIO, Self
from urllib.parse import quote, unquote

from pykitchen.net import http
from pykitchen.storage import context
from pykitchen.storage.address import Address
from pykitchen.storage.file import ReadOnlyFile, Status

_ERROR_CODES = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}


@dataclass(frozen=True)
class WebFile(ReadOnlyFile):
    address: Address
    target: str
    """The path and the query, as written."""

    @property
    def _path(self) -> str:
        return self.target.partition("?")[0]

    def __str__(self) -> str:
        """Without the query, which may hold a token."""
        return f"{self.address}{self._path}"

    @property
    def url(self) -> str:
        return self.address.url + self.target

    @property
    def name(self) -> str:
        return posixpath.basename(unquote(self._path).rstrip("/"))

    @property
    def parent(self) -> Self:
        return replace(self, target=posixpath.dirname(self._path.rstrip("/")) or "/")

    def child(self, relative: str) -> Self:
        return replace(self, target=posixpath.join(self._path, quote(relative.lstrip("/"))))

    def status(self) -> Status | None:
        """Asks with GET and leaves the body unread, since servers of generated files often refuse HEAD."""
        try:
            with self._reply() as reply:
                headers = reply.headers
        except FileNotFoundError:
            return None
        moment = parsedate_tz(headers.get("Last-Modified"))
        modified = mktime_tz(moment) * 1000 if moment else 0
        return Status(False, int(headers.get("Content-Length", 0)), modified)

    def children(self) -> list[Self]:
        raise self.error(errno.ENOTDIR, "A web address cannot be listed")

    @contextmanager
    def read(self) -> Iterator[BinaryIO]:
        with tempfile.TemporaryFile() as spool:
            with self._reply() as reply:
                spool.writelines(reply.chunks())
            spool.seek(0)
            yield spool

    @contextmanager
    def _reply(self) -> Iterator[http.Reply]:
        with (
            http.Client(context.stop(), proxy=http.Proxy.of_system(self.url)) as client,
            client.open("GET", self.url) as reply,
        ):
            if reply.status != 200:
                reason = f"The server answers {reply.status} {reply.reason}"
                raise self.error(_ERROR_CODES.get(reply.status, errno.EIO), reason)
            yield reply
