"""FTP over TLS. A certificate that no authority vouches for is remembered at first contact, as an SSH key is."""

import ftplib
import hashlib
import socket
import ssl
from contextlib import suppress

from pykitchen.core.errors import KettleError
from pykitchen.net import calls, known_hosts
from pykitchen.net.known_hosts import Known

_VOUCHED = Known("certificate", "from-a-trusted-authority")


class SecureClient(ftplib.FTP_TLS):
    certificate: bytes | None = None

    def secure(self, host: str, port: int, at_once: bool) -> None:
        """Connect and start TLS, but do not log in."""
        try:
            if at_once:
                self._connect_at_once(host, port)
            else:
                self.connect(host, port)
                self.auth()
        except BaseException:
            self.close()
            raise
        assert isinstance(self.sock, ssl.SSLSocket)
        self.certificate = self.sock.getpeercert(binary_form=True)

    def ntransfercmd(self, cmd: str, rest: int | str | None = None) -> tuple[socket.socket, int | None]:
        """Most servers want the data connection to resume the TLS session of the commands."""
        plain, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        data = self.context.wrap_socket(plain, server_hostname=self.host, session=self.sock.session)
        if self.context.verify_mode == ssl.CERT_NONE and data.getpeercert(binary_form=True) != self.certificate:
            data.close()
            raise OSError("its data connection shows another certificate")
        return data, size

    def _connect_at_once(self, host: str, port: int) -> None:
        plain = socket.create_connection((host, port), self.timeout)
        self.host = host
        self.af = plain.family
        self.sock = self.context.wrap_socket(plain, server_hostname=host)
        self.file = self.sock.makefile("r", encoding=self.encoding)
        self.getresp()


def connect(host: str, port: int, at_once: bool, timeout: float, encoding: str) -> SecureClient:
    """Once an authority has vouched for a server, nothing less will do."""

    def secured(context: ssl.SSLContext) -> SecureClient:
        client = SecureClient(context=context, timeout=timeout, encoding=encoding)
        client.secure(host, port, at_once)
        return client

    name = f"ftps://{host}:{port}"
    known = [line._replace(comment="") for line in known_hosts.of(name)]
    try:
        client = secured(calls.tls_context())
    except ssl.SSLCertVerificationError as error:
        if _VOUCHED in known:
            raise KettleError(
                f"The FTP server {host}:{port} had a trusted certificate, but now {calls.reason(error)} "
                + known_hosts.how_to_forget()
            ) from None
    else:
        if _VOUCHED not in known:
            with suppress(KettleError):  # it is trusted without that
                known_hosts.add(name, _VOUCHED)
        return client
    client = secured(_trusting_all())
    shown = Known("certificate", "SHA256:" + hashlib.sha256(client.certificate or b"").hexdigest())
    try:
        if not known:
            known_hosts.add(name, shown)
        elif shown not in known:
            raise KettleError(
                f"The FTP server {host}:{port} shows the certificate {shown.key}, but earlier showed {known[-1].key}. "
                + known_hosts.how_to_forget()
            )
    except KettleError:
        client.close()
        raise
    return client


def _trusting_all() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
