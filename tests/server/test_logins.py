import ssl
import stat
import subprocess
from pathlib import Path

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.log import Log
from pykitchen.server.configuration import Configuration
from pykitchen.server.logins import Logins
from pykitchen.server.tls import KeyStore
from tests.support.carte import Client, carte
from tests.support.kettle import xml_text
from tests.support.servers import free_port, program

HERE = Configuration("127.0.0.1", 0)


def logins(content=None, configuration=HERE):
    if content is not None:
        system.kettle_folder().mkdir(parents=True, exist_ok=True)
        (system.kettle_folder() / "kettle.pwd").write_bytes(content)
    return Logins.find(configuration, Log("Carte"))


@pytest.mark.parametrize("path", ["/", "/kettle/status/", "/kettle/stopCarte", "/no/such/page"])
@pytest.mark.parametrize("login", ["", "ann:", "ann:wrong", ":", "cluster:cluster"])
def test_every_path_needs_the_login(server, path, login):
    reply = server.request(path, login=login)
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, 'Basic realm="Kettle"')


def test_without_a_password_file_one_is_made(capsys):
    made = logins()
    path = system.kettle_folder() / "kettle.pwd"
    password = path.read_text().split()[-1]
    output = capsys.readouterr().out
    assert str(path) in output and password not in output
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert len(password) == 32
    assert made.accepts("cluster", password) and logins().accepts("cluster", password)
    assert not made.accepts("cluster", "cluster")


@pytest.mark.parametrize(
    ("line", "password"),
    [
        (b"ann: plain ,admin\r\n", "plain"),
        (b"\xef\xbb\xbfann=se\xc3\xb1a", "seña"),
        (b"ann: se\xf1a", "seña"),
        (b"ann: OBF:1v8w1uh21z7k1ym71z7i1ugo1v9q ", "cluster"),
        (b"ann: MD5:5EBE2294ECD0E0F08EAB7690D2A6EE69", "secret"),
    ],
)
def test_a_password_file_is_read_as_jetty_reads_it(line, password):
    found = logins(line)
    assert found.accepts("ann", password)
    assert not found.accepts("ann", f"{password} ")
    assert not found.accepts("bob", password)


def test_an_empty_password_is_no_login():
    with pytest.raises(KettleError, match="holds no login"):
        logins(b"ann:\n")


def test_the_installations_file_counts_only_without_one_in_the_kettle_folder():
    Path("pwd").mkdir()
    Path("pwd/kettle.pwd").write_text("old: one")
    assert logins().accepts("old", "one")
    assert not logins(b"new: two").accepts("old", "one")


def test_off_loopback_the_stock_login_is_dropped():
    with pytest.raises(KettleError, match="only on loopback"):
        logins(b"cluster: OBF:1v8w1uh21z7k1ym71z7i1ugo1v9q").drop_stock(Log("Carte"))
    several = logins(b"cluster: cluster\nann: own")
    several.drop_stock(Log("Carte"))
    assert several.accepts("ann", "own") and not several.accepts("cluster", "cluster")


def test_on_loopback_the_stock_login_serves_no_proxy_and_no_foreign_host_name():
    with carte("home", login="cluster:cluster") as server:
        assert server.call("status").status == 200
        assert server.call("status", headers={"Host": f"localhost:{server.port}"}).status == 200
        assert server.call("status", headers={"Host": f"rebound.test:{server.port}"}).status == 401
        assert server.call("status", headers={"X-Forwarded-For": "192.0.2.1"}).status == 401


@pytest.fixture
def authority():
    """Writes a key and its certificate to `server.pem` and `server.p12`."""
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.private_key_and_cert_chain_pem.write_to_path("server.pem")
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    certificate = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    locked = serialization.BestAvailableEncryption(b"store-word")
    Path("server.p12").write_bytes(pkcs12.serialize_key_and_certificates(b"carte", key, certificate, None, locked))
    return authority


def test_tls_comes_from_a_java_key_store(authority):
    keytool = [program("keytool", "apt-get install default-jdk-headless"), "-importkeystore", "-srcalias", "carte"]
    keytool += ["-srckeystore", "server.p12", "-srcstorepass", "store-word", "-destkeystore", "server.jks"]
    keytool += ["-deststoretype", "JKS", "-deststorepass", "store-word", "-destkeypass", "key-word"]
    subprocess.run(keytool, check=True, capture_output=True)
    port = free_port()
    store = {"keyStore": Path("server.jks").absolute(), "keyStorePassword": "store-word", "keyPassword": "key-word"}
    own = {"hostname": "127.0.0.1", "port": port, "username": "boss", "password": "own-word", "sslConfig": store}
    Path("carte.xml").write_bytes(xml_text("slave_config", {"slaveserver": own}))
    trusting = ssl.create_default_context()
    authority.configure_trust(trusting)
    with carte("home", Path("carte.xml").absolute(), port=port, tls=trusting) as server:
        assert Client(port, "boss:own-word", trusting).call("status")["statusdesc"] == "Online"
        assert server.call("status").status == 401
        with pytest.raises(OSError):
            Client(port, "boss:own-word").call("status")
    with (
        pytest.raises(KettleError, match="a password is wrong"),
        KeyStore("server.jks", "store-word", "x").as_pem_file(),
    ):
        pass


@pytest.mark.parametrize("name", ["server.pem", "server.p12"])
def test_other_key_stores_are_read(authority, name):
    with KeyStore(name, "store-word", "store-word").as_pem_file() as (path, password):
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, password=password)
        assert b"ENCRYPTED PRIVATE KEY" in path.read_bytes()
    assert not path.exists()
