"""FTP delete: deletes files on an FTP, FTPS or SFTP server."""

from contextlib import AbstractContextManager
from dataclasses import replace
from enum import Enum

from pykitchen.api import Effects, KettleError, Password, Result, locate, named, tag
from pykitchen.core.variables import unresolved
from pykitchen.net import ftp, ssh
from pykitchen.net.remote import RemoteFolder
from pykitchen.toolkit.files.selection import matches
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
    uses_proxy: bool = tag(
        "useproxy", "Use the proxy, which for SSH is an HTTP proxy. Plain FTP uses any that is named."
    )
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
        return super().proxied and (self.uses_proxy or self.protocol == Protocol.FTP)


class FtpDelete(Tallying[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=[settings.host], reads_files=named(settings.key_file))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        folder = self.variables.expand(settings.folder)
        listed = {name for (name,) in row_texts(previous.rows, "name")} if settings.from_rows else set()
        if settings.from_rows and not listed:
            return previous.passed()
        if unresolved(folder) or (folder != settings.folder and not folder.strip("/ ")):
            raise KettleError(f"Nothing is deleted at [{settings.folder}]: a variable in it is empty or not set")

        def wanted(name: str) -> bool:
            if settings.from_rows:
                return name in listed
            return bool(settings.wildcard) and matches(name, settings.wildcard)

        with self._connected() as remote:
            remote.enter(folder)
            for name in self.each(remote.files(wanted)):
                with self.attempt():
                    remote.delete(name)
                    self.done += 1
        return self.outcome(previous).but(files_retrieved=self.done)

    def _connected(self) -> AbstractContextManager[RemoteFolder]:
        settings = self.settings
        if settings.protocol in (Protocol.FTP, Protocol.FTPS):
            return ftp.connected(settings.server(), self.stop)
        from pykitchen.net import sftp

        login = ssh.Login(settings.host, settings.port or 22, settings.user, settings.password)
        if settings.has_key:
            login = replace(login, key=locate(settings.key_file).read_bytes(), passphrase=settings.passphrase)
        if settings.proxied:
            proxy = ssh.Proxy(
                "HTTP", settings.proxy_host, settings.proxy_port, settings.proxy_user, settings.proxy_password
            )
            login = replace(login, proxy=proxy)
        return sftp.connected(login, self.stop)
