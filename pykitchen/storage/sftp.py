"""Files behind `sftp:` URLs."""

import errno
import shutil
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, BinaryIO, Self, TypeVar

import paramiko

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import is_true
from pykitchen.net import ssh
from pykitchen.net.sftp import SftpFolder
from pykitchen.storage import context, uploads
from pykitchen.storage.file import Status
from pykitchen.storage.remote import RemoteFile

T = TypeVar("T")


class _Connection:
    """Serves one request at a time, and connects again if the server has hung up."""

    def __init__(self, login: ssh.Login) -> None:
        self.login = login
        self.lock = threading.Lock()
        self.client: paramiko.SSHClient | None = None
        self.sftp: paramiko.SFTPClient | None = None
        environment.at_end(self.close)

    def serve(self, request: Callable[[paramiko.SFTPClient], T]) -> T:
        with self.lock:
            if not self.sftp or self.sftp.sock.closed:
                self.close()
                self.client = ssh.connect(self.login)
                self.sftp = ssh.open_sftp(self.client)
            try:
                return request(self.sftp)
            except (TimeoutError, EOFError, paramiko.SSHException, KettleError):
                self.close()
                raise

    def close(self) -> None:
        if self.client:
            self.client.close()
        self.client = self.sftp = None


_connection = system.remembered(_Connection)


class SftpFile(RemoteFile):
    def _option(self, name: str) -> str:
        return context.vfs_option(self.address, name)

    @property
    def _remote(self) -> str:
        return "." + self.path if is_true(self._option("userDirIsRoot")) else self.path

    def _client(self) -> Any:
        if self._option("proxyHost"):
            raise Unsupported("A proxy for sftp: addresses (vfs.sftp.proxyHost) is not supported")
        address = self.address
        identity = self._option("identity")
        key = (system.working_folder() / identity).read_bytes() if identity else b""
        passphrase = self._option("authKeyPassphrase")
        host = address.host.strip("[]")
        port = address.port or 22
        strict = self._option("StrictHostKeyChecking").lower() in ("yes", "ask")
        return _connection(ssh.Login(host, port, address.user, address.password, key, passphrase, strict=strict))

    def _ask(self, request: Callable[[paramiko.SFTPClient, str], T]) -> T:
        path = self._remote
        return self._call(lambda connection: connection.serve(lambda sftp: request(sftp, path)))  # type: ignore[no-any-return]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise self.error(errno.ETIMEDOUT) from None
        except OSError as error:
            raise self.error(error.errno or errno.EIO, error.strerror or f"The server reports: {error}") from None
        except (EOFError, paramiko.SSHException, paramiko.SFTPError):
            raise self.error(errno.ECONNRESET) from None

    def status(self) -> Status | None:
        try:
            found = self._ask(lambda sftp, path: sftp.stat(path))
        except FileNotFoundError:
            return None
        return Status(stat.S_ISDIR(found.st_mode or 0), found.st_size or 0, int(found.st_mtime or 0) * 1000)

    def children(self) -> list[Self]:
        return [self.child(name) for name in sorted(self._ask(lambda sftp, path: sftp.listdir(path)))]

    def make_folder(self) -> None:
        if not self.is_folder():
            if self.parent != self:
                self.parent.make_folder()
            try:
                self._ask(lambda sftp, path: sftp.mkdir(path))
            except OSError:
                if not self.is_folder():  # another step may have made it meanwhile
                    raise

    def delete(self) -> None:
        def remove(sftp: paramiko.SFTPClient, path: str) -> None:
            if stat.S_ISDIR(sftp.lstat(path).st_mode or 0):
                sftp.rmdir(path)
            else:
                sftp.remove(path)

        self._ask(remove)

    def rename(self, target: Self) -> None:
        new = target._remote
        self._ask_folder(lambda folder, path: uploads.rename_over(folder, path, new))

    def replace(self) -> AbstractContextManager[BinaryIO]:
        return self._spool(lambda content: self._publish(content, unseen=True)).whole()

    def _publish(self, content: BinaryIO, unseen: bool = False) -> None:
        self._ask_folder(lambda folder, path: uploads.deliver(folder, content, path, unseen))

    def _ask_folder(self, request: Callable[[SftpFolder, str], None]) -> None:
        connection = self._client()
        stop = context.stop()
        try:
            self._ask(lambda sftp, path: request(SftpFolder(sftp, connection.login, stop), path))
        except KettleError as error:
            raise self.error(errno.EIO, str(error)) from None

    def _range(self, start: int, length: int) -> bytes:
        def read(sftp: paramiko.SFTPClient, path: str) -> bytes:
            with sftp.open(path) as stream:
                return b"".join(stream.readv([(start, length)]))

        return self._ask(read)

    def _upload(self, content: BinaryIO, append: bool) -> None:
        def send(sftp: paramiko.SFTPClient, path: str) -> None:
            with sftp.open(path, "ab" if append else "wb") as stream:
                stream.set_pipelined()
                size = stream.stat().st_size or 0
                shutil.copyfileobj(content, stream, 1 << 15)
                stream.flush()
                if (stream.stat().st_size or 0) < size + content.tell():  # pipelined writes report no error
                    raise OSError(errno.EIO, "The server did not store all of the file; its disk may be full")

        self._ask(send)
