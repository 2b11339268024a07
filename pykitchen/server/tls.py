"""The server's key and certificates, from a Java key store or a PEM file."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pykitchen import storage
from pykitchen.net import trust_store


@dataclass(frozen=True)
class KeyStore:
    file: str
    password: str = field(repr=False)
    key_password: str = field(repr=False)

    @contextmanager
    def as_pem_file(self) -> Iterator[tuple[Path, str]]:
        """Python's TLS reads keys only from files. This one lasts for the block, under a password of its own."""
        from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat

        file = storage.locate(self.file)
        key, chain = trust_store.identity(file.read_bytes(), self.password, self.key_password, file)
        password = secrets.token_hex()
        pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(password.encode()))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "server.pem")
            path.write_bytes(pem + b"".join(each.public_bytes(Encoding.PEM) for each in chain))
            yield path, password
