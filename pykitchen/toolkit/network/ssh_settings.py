"""How the steps and entries that use SSH are told their server."""

from enum import Enum

from pykitchen.api import Password, Tags, locate, tag
from pykitchen.net import ssh


class SshServer(Tags):
    host: str = tag("servername", "The server.", variables=True, required=True)
    port: int = tag("serverport|port", "Its port.", default=22, variables=True)
    user: str = tag("username", "The user.", variables=True)
    password: Password = tag("password", "The password.")
    has_key: bool = tag("usekeyfilename|usePrivateKey|publicpublickey", "Log in with a private key.")
    key_file: str = tag("keyfilename", "Its file.", variables=True)
    passphrase: Password = tag("keyfilepass|passPhrase", "Its passphrase.")
    compression: str = tag("compression", "`zlib` or `none`.")
    proxy_kind: str = tag("proxyType", "`HTTP` or `SOCKS5`.", default="HTTP")
    proxy_host: str = tag("proxyHost", "A proxy.", variables=True)
    proxy_port: int = tag("proxyPort", "Its port.", variables=True)
    proxy_user: str = tag("proxyUsername", "Its user.", variables=True)
    proxy_password: Password = tag("proxyPassword", "Its password.")

    def validate(self) -> None:
        ssh.require("SSH and SFTP")

    def login(self, timeout: float = 0) -> ssh.Login:
        return ssh.Login(
            host=self.host,
            port=self.port or 22,
            user=self.user,
            password=self.password,
            key=locate(self.key_file).read_bytes() if self.has_key else b"",
            passphrase=self.passphrase,
            compress=self.compression == "zlib",
            proxy=self._proxy() if self.proxy_host else None,
            timeout=timeout,
        )

    def _proxy(self) -> ssh.Proxy:
        kind = "SOCKS5" if self.proxy_kind == "SOCKS5" else "HTTP"
        usual_port = 1080 if kind == "SOCKS5" else 80
        return ssh.Proxy(kind, self.proxy_host, self.proxy_port or usual_port, self.proxy_user, self.proxy_password)


class After(Enum):
    NOTHING = "nothing"
    DELETE = "delete"
    MOVE = "move"


class Putting(SshServer):
    make_remote_folder: bool = tag("createRemoteFolder", "Create the folder on the server.")
    after: After = tag("aftersftpput", "What becomes of a file that was sent.")
    remove: bool = tag("remove", "Older files' way to say `delete`.")
    make_folder: bool = tag("createdestinationfolder", "Create the folder that files are moved to.")
    add_to_result: bool = tag("addFilenameResut", "Add files that stay to the result files.")

    @property
    def afterwards(self) -> After:
        return After.DELETE if self.remove and self.after == After.NOTHING else self.after
