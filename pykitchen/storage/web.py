"""Files behind `http:` and `https:` URLs, which can only be read."""

import errno
import posixpath
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import BinaryIO, Self, TypeVar
from urllib.parse import quote, unquote

import httpx

from pykitchen.net import calls
from pykitchen.storage import context
from pykitchen.storage.address import Address
from pykitchen.storage.file import ReadOnlyFile, Status

T = TypeVar("T")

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
            headers = self._get(lambda response: response.headers)
        except FileNotFoundError:
            return None
        modified = parsedate_tz(headers.get("Last-Modified"))
        return Status(False, int(headers.get("Content-Length", 0)), mktime_tz(modified) * 1000 if modified else 0)

    def children(self) -> list[Self]:
        raise self.error(errno.ENOTDIR, "A web address cannot be listed")

    @contextmanager
    def read(self) -> Iterator[BinaryIO]:
        with tempfile.TemporaryFile() as spool:
            self._get(lambda response: spool.writelines(response.iter_bytes()))
            spool.seek(0)
            yield spool

    def _get(self, take: Callable[[httpx.Response], T]) -> T:
        login = (self.address.user, self.address.password) if self.address.user else None
        headers = {"Accept-Encoding": "identity"}
        client = httpx.Client(auth=login, headers=headers, verify=calls.tls_context(), timeout=calls.timeout())

        def get() -> T:
            with client, client.stream("GET", f"{self.address}{self.target}", follow_redirects=True) as response:
                if not response.is_success:
                    reason = f"The server answers {response.status_code} {response.reason_phrase}"
                    raise self.error(_ERROR_CODES.get(response.status_code, errno.EIO), reason)
                return take(response)

        try:
            return calls.awaited(get, context.stop())
        except httpx.TimeoutException:
            raise self.error(errno.ETIMEDOUT) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            hint = f". {calls.HOW_TO_TRUST.rstrip('.')}" if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
            raise self.error(errno.EIO, f"{error}{hint}") from None
