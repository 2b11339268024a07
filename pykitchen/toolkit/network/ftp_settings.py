"""How the FTP and FTPS entries are told their server."""

import os
from enum import Enum

from pykitchen.api import Password, Tags, Unsupported, tag
from pykitchen.net import ftp
from pykitchen.values.text import charset


class Security(Enum):
    NONE = "FTP_CONNECTION"
    AUTH_SSL = "AUTH_SSL_FTP_CONNECTION"
    AUTH_TLS = "AUTH_TLS_FTP_CONNECTION"
    IMPLICIT_SSL = "IMPLICIT_SSL_FTP_CONNECTION"
    IMPLICIT_SSL_DATA = "IMPLICIT_SSL_WITH_CRYPTED_DATA_FTP_CONNECTION"
    IMPLICIT_TLS = "IMPLICIT_TLS_FTP_CONNECTION"
    IMPLICIT_TLS_DATA = "IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION"


class FtpServer(Tags):
    host: str = tag("servername", "The server.", variables=True, required=True)
    port: int = tag("port|serverport", "Its port.", variables=True)
    user: str = tag("username", "The user.", variables=True)
    password: Password = tag("password", "The password.")
    security: Security = tag("connection_type|ftps_connection_type", "FTPS: how TLS starts. Data is encrypted too.")
    folder: str = tag("ftpdirectory|FTPSdirectory|remoteDirectory", "The folder on the server.", variables=True)
    wildcard: str = tag("wildcard", "A regular expression for the whole of the names.", variables=True)
    binary: bool = tag("binary", "Keep line ends as they are.")
    active: bool = tag("active", "The server opens the data connections.")
    timeout: int = tag("timeout", "The milliseconds for which the server may stay silent.")
    encoding: str = tag("control_encoding", "The encoding of names.", default="UTF-8")
    proxy_host: str = tag("proxy_host", "An FTP proxy, which is given `user@server`.", variables=True)
    proxy_port: int = tag("proxy_port", "Its port.", variables=True)
    proxy_user: str = tag("proxy_username", "Its user.", variables=True)
    proxy_password: Password = tag("proxy_password", "Its password.")
    socks_host: str = tag("socksproxy_host", "Not supported.", variables=True)
    no_effect = ("socksproxy_port", "socksproxy_username", "socksproxy_password")

    def validate(self) -> None:
        if self.socks_host:
            raise Unsupported("FTP through a SOCKS proxy (<socksproxy_host>) is not supported")
        if self.proxied and self.is_secure:
            raise Unsupported("FTPS through a proxy (<proxy_host>) is not supported")

    @property
    def is_secure(self) -> bool:
        return self.security != Security.NONE

    @property
    def proxied(self) -> bool:
        return bool(self.proxy_host)

    def server(self) -> ftp.Server:
        at_once = self.is_secure and self.security.name.startswith("IMPLICIT")
        host = self.proxy_host if self.proxied else self.host
        port = self.proxy_port if self.proxied else self.port
        user = self.user
        password = str(self.password)
        if self.proxied:
            user = f"{user}@{self.host} {self.proxy_user}".rstrip()
            if self.proxy_password:
                password += f" {self.proxy_password}"
        return ftp.Server(
            host=host,
            port=port or (990 if at_once else 21),
            user=user,
            password=password,
            tls=self.is_secure,
            tls_at_once=at_once,
            active=self.active,
            text_ending=b"" if self.binary else os.linesep.encode(),
            encoding=charset(self.encoding),
            timeout=max(self.timeout, 0) / 1000,
        )
