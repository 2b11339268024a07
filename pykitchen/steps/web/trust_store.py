"""The certificates in a Java key store."""

import hashlib
import io
import ssl

from pykitchen.api import File, KettleError

_JKS = b"\xfe\xed\xfe\xed\0\0\0\2"
_PRIVATE_KEY = 1


def context(file: File, password: str) -> ssl.SSLContext:
    """Trusts the file's certificates and no others. Host names are still checked."""
    content = file.read_bytes()
    try:
        trusted = _jks(content, password, file) if content.startswith(_JKS) else content.decode("ascii")
        tls = ssl.create_default_context(cadata=trusted or "-")
    except (ssl.SSLError, ValueError):
        raise KettleError(
            f"The trust store {file} is neither a JKS nor a PEM file with certificates. "
            "`keytool -list -rfc -keystore FILE` prints any store as PEM."
        ) from None
    tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # as for Java, a trusted certificate need not be a root
    return tls


def _jks(content: bytes, password: str, file: File) -> bytes:
    body, seal = content[:-20], content[-20:]
    if password and hashlib.sha1(password.encode("utf-16-be") + b"Mighty Aphrodite" + body).digest() != seal:
        raise KettleError(f"The password of the trust store {file} is wrong, or the file is damaged")
    stream, certificates = io.BytesIO(body[len(_JKS) :]), []

    def number(size: int) -> int:
        data = stream.read(size)
        if len(data) < size:
            raise ValueError
        return int.from_bytes(data)

    def sized(size: int) -> bytes:
        return stream.read(number(size))

    for _ in range(number(4)):
        kind, _alias, _time = number(4), sized(2), number(8)
        if kind == _PRIVATE_KEY:
            sized(4)
        chain = [(sized(2), sized(4)) for _ in range(number(4) if kind == _PRIVATE_KEY else 1)]
        certificates += [certificate for _, certificate in chain[:1]]
    return b"".join(certificates)
