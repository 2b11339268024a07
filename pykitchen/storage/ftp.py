"""Files behind `ftp:` and `ftps:` URLs."""

import errno
import posixpath
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import BinaryIO, Self

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.core.variables import is_true
from pykitchen.net import ftp
from pykitchen.storage import context, uploads
from pykitchen.storage.file import Status
from pykitchen.storage.remote import RemoteFile
from pykitchen.values import text


class _Connection:
    """Serves one request at a time, and connects again after a stop or if the server has hung up."""

    def __init__(self, server: ftp.Server) -> None:
        self._server = server
        self._lock = threading.Lock()
        self._stop = Stop()
        self._resources = ExitStack()
        self._folder: ftp.FtpFolder | None = None
        environment.at_end(self._resources.close)

    @contextmanager
    def held(self, stop: Stop) -> Iterator[ftp.FtpFolder]:
        with self._lock:
            stop.check()
            if self._stop.is_set:
                self._stop = Stop()
                self._folder = None
            with stop.calling(self._stop.set):
                if not (self._folder and self._folder.answers()):
                    self._resources.close()
                    self._folder = None
                    self._folder = self._resources.enter_context(ftp.connected(self._server, self._stop))
                yield self._folder


_connection = system.remembered(_Connection)


class FtpFile(RemoteFile):
    """As in Kettle, a path starts from the login's folder."""

    def _option(self, name: str, default: str) -> str:
        return context.vfs_option(self.address, name) or default

    @property
    def _remote(self) -> str:
        if is_true(self._option("userDirIsRoot", "Y")):
            return self.path.lstrip("/") or "."
        return self.path

    def _client(self) -> _Connection:
        address = self.address
        secure = address.scheme == "ftps"
        at_once = secure and self._option("ftpsMode", "explicit").lower() == "implicit"
        server = ftp.Server(
            host=address.host.strip("[]"),
            port=address.port or (990 if at_once else 21),
            user=address.user,
            password=address.password,
            tls=secure,
            tls_at_once=at_once,
            active=not is_true(self._option("passiveMode", "Y")),
            encoding=text.charset(self._option("controlEncoding", "UTF-8")),
        )
        return _connection(server)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KettleError as error:
            raise self.error(errno.EIO, str(error)) from None

    @contextmanager
    def _folder(self) -> Iterator[ftp.FtpFolder]:
        with self._explained(), self._client().held(context.stop()) as folder:
            yield folder

    def status(self) -> Status | None:
        with self._folder() as folder:
            if folder.is_folder(self._remote):
                return Status(True, 0, 0)
            facts = folder.facts(self._remote)
        return Status(False, *facts) if facts else None

    def children(self) -> list[Self]:
        with self._folder() as folder:
            names = set(map(posixpath.basename, folder.names_in(self._remote)))
        return [self.child(name) for name in sorted(names - {"", ".", ".."})]

    def make_folder(self) -> None:
        with self._folder() as folder:
            folder.require(self._remote, create=True)

    def delete(self) -> None:
        with self._folder() as folder:
            if folder.is_folder(self._remote):
                folder.delete_folder(self._remote)
            else:
                folder.delete(self._remote)

    def rename(self, target: Self) -> None:
        with self._folder() as folder:
            uploads.rename_over(folder, self._remote, target._remote)

    def read(self) -> BinaryIO:
        """The whole file is downloaded first, since a transfer that is broken off takes the connection with it."""
        self._readable()
        with ExitStack() as opening:
            spool = opening.enter_context(tempfile.TemporaryFile())
            with self._folder() as folder:
                folder.download(self._remote, spool)
            spool.seek(0)
            opening.pop_all()
        return spool

    def _range(self, start: int, length: int) -> bytes:
        with self.read() as stream:
            stream.seek(start)
            return stream.read(length)

    def replace(self) -> AbstractContextManager[BinaryIO]:
        return self._spool(lambda content: self._publish(content, unseen=True)).whole()

    def _publish(self, content: BinaryIO, unseen: bool = False) -> None:
        with self._folder() as folder:
            uploads.deliver(folder, content, self._remote, unseen)

    def _upload(self, content: BinaryIO, append: bool) -> None:
        with self._folder() as folder:
            folder.upload(content, self._remote, append)
