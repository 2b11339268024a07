"""FTP delete: deletes files on an FTP, FTPS or SFTP server."""

from contextlib import AbstractContextManager
from dataclasses import replace
from enum import Enum

from pykitchen.api import Effects, KettleError, Password, Result, locate, named, tag
from pykitchen.core.variables import unresolved
from pykitchen.net import ftp, ssh
from pykitchen.net.remote import RemoteFolder
from pykitchen.toolkit.files.finding import matches
from pykitchen.toolkit.files.tally import Success, Tallying, row_texts
from pykitchen.toolkit.network.ftp_settings import FtpServer


class Protocol(Enum):
    FTP = "FTP"
    FTPS = "FTPS"
    SFTP = "SFTP"
    SSH = "SSH"


class Settings(FtpServer):
    protocol: Protocol = tag("protocol", "How the server is reached.")
    folder: str = tag("ftpdirectory", "The folder on the server.")
    from_rows: bool = tag("copyprevious", "The result rows name the files. Without them or a wildcard, nothing goes.")
    uses_proxy: bool = tag("useproxy", "Use the proxy; for SSH it is an HTTP proxy.")
    has_key: bool = tag("publicpublickey", "SSH: log in with a private key.")
    key_file: str = tag("keyfilename", "Its file.", variables=True)
    passphrase: Password = tag("keyfilepass", "Its passphrase.")
    success: Success = tag(".", "What counts as success.")

    def validate(self) -> None:
        if self.protocol in (Protocol.SFTP, Protocol.SSH):
            ssh.require("SFTP")
        else:
            super().validate()

    @property
    def is_secure(self) -> bool:
        return self.protocol == Protocol.FTPS and super().is_secure

    @property
    def proxied(self) -> bool:
        return self.uses_proxy and super().proxied


class FtpDelete(Tallying[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(sends_to=[s.host], reads_files=named(s.key_file))

    def run(self, previous: Result) -> Result:
        s, folder = self.settings, self.variables.expand(self.settings.folder)
        named = {name for (name,) in row_texts(previous.rows, "name")} if s.from_rows else None
        if named == set():
            return previous.passed()
        if unresolved(folder) or (folder != s.folder and not folder.strip("/ ")):
            raise KettleError(f"Nothing is deleted at [{s.folder}]: a variable in it is empty or not set")

        def wanted(name: str) -> bool:
            return name in named if named else bool(s.wildcard) and matches(name, s.wildcard)

        with self._connected() as remote:
            remote.enter(folder)
            for name in self.each(remote.files(wanted)):
                with self.attempt():
                    remote.delete(name)
                    self.done += 1
        return self.outcome(previous).but(files_retrieved=self.done)

    def _connected(self) -> AbstractContextManager[RemoteFolder]:
        s = self.settings
        if s.protocol in (Protocol.FTP, Protocol.FTPS):
            return ftp.connected(s.server(), self.stop)
        from pykitchen.net import sftp

        login = ssh.Login(s.host, s.port or 22, s.user, s.password)
        if s.has_key:
            login = replace(login, key=locate(s.key_file).read_bytes(), passphrase=s.passphrase)
        if s.proxied:
            login = replace(login, proxy=ssh.Proxy("HTTP", s.proxy_host, s.proxy_port, s.proxy_user, s.proxy_password))
        return sftp.connected(login, self.stop)
