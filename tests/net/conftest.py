import socket
import ssl
import threading
from contextlib import suppress

import pytest
import trustme


class Certificate:
    """For 127.0.0.1, from an authority that nobody trusts until `trust` is called."""

    def __init__(self, folder, monkeypatch):
        authority, self._monkeypatch = trustme.CA(), monkeypatch
        self.file, self.issuer = str(folder / "server.pem"), str(folder / "issuer.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.file)
        authority.cert_pem.write_to_path(self.issuer)
        self.context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.context.load_cert_chain(self.file)

    def trust(self):
        self._monkeypatch.setenv("PYKITCHEN_CA_FILE", self.issuer)


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    return Certificate(tmp_path, monkeypatch)


@pytest.fixture
def silent_port():
    """It takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def rude_port():
    """It hangs up at once."""

    def serve():
        with suppress(OSError):
            while True:
                listener.accept()[0].close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
