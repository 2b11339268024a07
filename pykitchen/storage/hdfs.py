"""HDFS, through WebHDFS."""

import errno
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, Self

import hdfs
import requests
import urllib3

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.net import calls
from pykitchen.storage import context
from pykitchen.storage.address import Address
from pykitchen.storage.file import Status
from pykitchen.storage.remote import RemoteFile

logging.getLogger("hdfs").addHandler(logging.NullHandler())  # or it prints its errors itself

SETTING = "PYKITCHEN_WEBHDFS"
_ERROR_CODES = {
    "AccessControlException": errno.EACCES,
    "FileAlreadyExistsException": errno.EEXIST,
    "FileNotFoundException": errno.ENOENT,
    "ParentNotDirectoryException": errno.ENOTDIR,
    "PathIsNotEmptyDirectoryException": errno.ENOTEMPTY,
}


def web_urls(address: Address) -> list[str]:
    """Where the NameNode's WebHDFS may be, in the order to try. An `hdfs:` URL names its other port, that of RPC."""
    is_secure = address.scheme == "swebhdfs"
    protocol = "https" if is_secure else "http"
    if address.scheme != "hdfs" and address.port:
        return [f"{protocol}://{address.authority}"]
    clusters = _configured_urls()
    for name in (address.authority.lower(), address.host.lower(), ""):
        if name in clusters:
            return clusters[name]
    if not address.host:
        raise KettleError(f"An hdfs: address without a host needs a setting such as {SETTING}=http://namenode:9870")
    ports = (9871, 50470) if is_secure else (9870, 50070)
    return [f"{protocol}://{address.host}:{port}" for port in ports]


def _configured_urls() -> dict[str, list[str]]:
    """By NameNode. Those under the empty name serve any."""
    clusters = {}
    for entry in filter(str.strip, context.setting(SETTING).split(";")):
        name, _, written = entry.rpartition("=")
        urls = [url.strip().rstrip("/") for url in written.split(",")]
        if not all(re.match("https?://.", url) for url in urls):
            raise KettleError(f"{SETTING} holds [{entry}]; it must be like namenode:8020=http://namenode:9870")
        clusters[name.strip().lower()] = urls
    return clusters


class _Client(hdfs.InsecureClient):  # type: ignore[misc]
    def resolve(self, hdfs_path: str) -> str:
        """Paths are absolute already, and `#LATEST` is a name like any other."""
        return hdfs_path


class _Trusting(requests.adapters.HTTPAdapter):
    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options, ssl_context=calls.new_tls_context())


@system.remembered
def _client(urls: str, user: str, timeout: float) -> Any:
    session = requests.Session()
    session.trust_env = False  # Hadoop's own client uses neither a proxy of the environment nor ~/.netrc
    if "https:" in urls:
        session.mount("https://", _Trusting())
    return _Client(urls, user, timeout=(min(timeout, 10), timeout), session=session)


class HdfsFile(RemoteFile):
    def _client(self) -> Any:
        user = system.variable("HADOOP_USER_NAME") or context.setting("HADOOP_USER_NAME") or self.address.user
        return _client(";".join(web_urls(self.address)), user or system.setting("user.name"), calls.timeout())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except hdfs.HdfsError as error:
            text = error.message.decode(errors="replace") if isinstance(error.message, bytes) else str(error.message)
            if "IPC port" in text:
                text = f"That is the NameNode's RPC port. Give its HTTP port in {SETTING}"
            elif text.startswith("Authentication failure"):
                text = "The cluster asks for Kerberos, which is not supported for HDFS"
            reason = text.strip().partition("\n")[0][:300]
            raise self.error(_ERROR_CODES.get(error.exception, errno.EIO), reason) from None
        except (requests.RequestException, urllib3.exceptions.HTTPError, KeyError) as error:
            raise self.error(errno.EIO, self._unreachable(error)) from None

    def _unreachable(self, error: Exception) -> str:
        urls = web_urls(self.address)
        request = getattr(error, "request", None)
        asked = getattr(request, "url", None) or ""
        if isinstance(error, requests.exceptions.SSLError):
            return f"The cluster's certificate is not trusted. {calls.HOW_TO_TRUST.rstrip('.')}"
        if isinstance(error, requests.exceptions.JSONDecodeError | KeyError):  # the library expects Hadoop's JSON
            return f"What answers at {' or '.join(urls)} is not WebHDFS. {SETTING} says where that is"
        if any(asked.startswith(url + "/") for url in urls):
            return f"WebHDFS does not answer at {' or '.join(urls)}. If it is elsewhere, say so in {SETTING}"
        return f"The DataNode {''.join(asked.split('/')[2:3])} cannot be reached, or broke off the transfer"

    def status(self) -> Status | None:
        try:
            found = self._call(lambda client: client.status(self.path))
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR) or "is not a directory" in str(error):
                return None
            raise
        return Status(found["type"] == "DIRECTORY", found["length"], found["modificationTime"])

    def children(self) -> list[Self]:
        return [self.child(name) for name in sorted(self._call(lambda client: client.list(self.path)))]

    def make_folder(self) -> None:
        if not self.is_folder():
            self._call(lambda client: client.makedirs(self.path))

    def delete(self) -> None:
        if not self._call(lambda client: client.delete(self.path)):
            raise self.error(errno.ENOENT)

    def rename(self, target: Self) -> None:
        """The library's own `rename` cannot replace a file in one step."""
        answer = self._call(
            lambda client: client._rename(self.path, destination=target.path, renameoptions="OVERWRITE")
        )
        if answer.content and not answer.json()["boolean"]:
            raise target.error(errno.EEXIST, "The server cannot replace a file; use the NameNode's own WebHDFS")

    def _range(self, start: int, length: int) -> bytes:
        def read(client: Any) -> bytes:
            with client.read(self.path, start, length) as stream:
                return bytes(stream.read())

        return self._call(read)

    def _upload(self, content: BinaryIO, append: bool) -> None:
        append = append and self.exists()
        chunks = iter(lambda: content.read(1 << 20), b"")
        self._call(lambda client: client.write(self.path, chunks, append=append))
