import hashlib
import json
import ssl
import struct
import subprocess
import threading
from pathlib import Path
from unittest import mock
from urllib.parse import quote

import pytest
from urllib3.util import connection

from pykitchen.core import system
from pykitchen.core.errors import Stopped
from pykitchen.core.stop import Stop
from pykitchen.net import http
from tests.support.kettle import error, grid, rows, step
from tests.support.servers import program

VALUE = grid("v", ["a b&é"])
LOGIN = {"httpLogin": "ann", "httpPassword": "secret"}
BASIC = "Basic YW5uOnNlY3JldA=="


def call(type, url, **settings):
    return step(type, url=url, **{"method": "GET", "result": {"name": "reply", "code": "status"}} | settings)


def once(*steps, **options):
    return rows(*steps, batch_sizes=[7], **options)


@pytest.mark.parametrize("type", ["Rest", "HTTP", "HTTPPOST"])
def test_rows_share_a_connection_and_send_the_login(type, server):
    assert once(grid("v", "123"), call(type, server.url, **LOGIN)) == [(v, '"é"', 200) for v in "123"]
    assert len({request["from"] for request in server.requests}) == 1
    assert {request["headers"]["Authorization"] for request in server.requests} == {BASIC}


REST = {"parameters": {"parameter": {"field": "v", "name": "p"}}, "bodyField": "v"}
MATRIX = {"matrixParameters": {"matrixParameter": {"field": "v", "name": "m"}}}
ARGUMENT = {"name": "v", "parameter": "p"}


@pytest.mark.parametrize(
    ("type", "settings", "line", "body"),
    [
        ("Rest", REST, "GET /x?q=1", b""),
        ("Rest", REST | {"method": "PUT"}, "PUT /x?q=1&p=a%20b%26%C3%A9", "a b&é".encode()),
        ("Rest", MATRIX | {"method": "DELETE"}, "DELETE /x;m=a%20b%26%C3%A9?q=1", b""),
        ("HTTP", {"lookup": {"arg": ARGUMENT}}, "GET /x?q=1&p=a+b%26%C3%A9", b""),
        ("HTTPPOST", {"lookup": {"arg": ARGUMENT, "query": ARGUMENT}}, "POST /x?q=1", b"p=a+b%26%C3%A9&p=a+b%26%C3%A9"),
        ("HTTPPOST", {"requestEntity": "v", "encoding": "ISO-8859-1"}, "POST /x?q=1", b"a b&\xe9"),
    ],
)
def test_what_is_sent(type, settings, line, body, server):
    once(VALUE, call(type, f"{server.url}/x?q=1", **settings))
    assert [(request["line"], request["body"]) for request in server.requests] == [(line, body)]


def test_a_file_is_posted(server):
    Path("data").write_bytes(bytes(range(256)))
    once(grid("f", ["data"]), call("HTTPPOST", server.url, requestEntity="f", postafile=True))
    assert server.requests[0]["body"] == bytes(range(256))


def test_the_reply_is_decoded_as_its_headers_say(server):
    [(_, reply, headers)] = once(
        VALUE, call("Rest", f"{server.url}/latin", result={"name": "r", "response_header": "h"})
    )
    assert (reply, json.loads(headers)["Content-Type"]) == ("é", "text/plain; charset=ISO-8859-1")


def test_a_value_cannot_add_a_header(server):
    message = error(grid("v", ["token\nX: 1"]), call("HTTP", server.url, lookup={"header": ARGUMENT}))
    assert "header [p] holds a line break" in message
    assert "token" not in message
    assert not server.requests


def test_a_login_does_not_follow_a_redirect_to_another_server(server, serve):
    with serve() as other:
        once(VALUE, call("Rest", f"{server.url}/to/{quote(f'/to/{other.url}', '')}", **LOGIN))
    sent = [(each["headers"]["Authorization"], each["headers"]["Cookie"]) for each in server.requests + other.requests]
    assert sent == [(BASIC, None), (BASIC, "seen=1"), (None, None)]


def test_a_proxy_gets_the_request(server, serve):
    with serve() as proxy:
        once(VALUE, call("Rest", f"{server.url}/x", proxyHost="127.0.0.1", proxyPort=proxy.server_port, **LOGIN))
    [request] = proxy.requests
    assert (request["line"], request["headers"]["Proxy-Authorization"]) == (f"GET {server.url}/x", BASIC)
    assert not server.requests


@pytest.mark.parametrize(
    ("path", "message"),
    [("status/401", "401, not authorized"), ("short", "cut short"), ("silent", "did not answer in time")],
)
def test_failures(path, message, server):
    assert message in error(VALUE, call("HTTP", f"{server.url}/{path}", socketTimeout=300 if path == "silent" else 0))


def test_failed_rows_take_the_error_hop_without_their_secrets(server, serve):
    with serve() as ended:
        urls = [server.url, ended.url.replace("//", "//ann:secret@") + "/?key=secret", "nowhere", server.url]
    steps = grid("u", urls), call("Rest", "", urlInField=True, urlField="u"), step("Dummy", "bad")
    handling = {"source_step": "Rest", "target_step": "bad", "descriptions_valuename": "why"}
    found = rows(*steps, hops=["grid > Rest > bad"], errors=[handling])
    assert [row[1] for row in found] == [
        f"{ended.url}/: Connection refused",
        "[nowhere] is not an http:// or https:// address",
    ]


def test_stop_ends_the_wait(server):
    stop = Stop()
    threading.Thread(target=lambda: (server.waiting.wait(), stop.set())).start()
    with pytest.raises(Stopped), http.Client(stop) as client, client.open("GET", f"{server.url}/silent"):
        pass


def test_web_service_available(server):
    source = grid("u", [server.url, f"{server.url}/status/404", "nowhere"])
    assert [row[1] for row in rows(source, step("WebServiceAvailable", urlField="u", resultfieldname="r"))] == [
        True,
        False,
        False,
    ]


@pytest.fixture
def secure(serve):
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem"]
    new = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    subprocess.run([program("openssl", "openssl"), *new, *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with serve(tls) as server:
        yield server


def test_a_certificate_must_be_trusted(secure, monkeypatch):
    assert "set PYKITCHEN_CA_FILE" in error(VALUE, call("HTTP", secure.url))
    monkeypatch.setenv("PYKITCHEN_CA_FILE", "cert.pem")
    system.reload()
    assert once(VALUE, call("HTTP", secure.url))[0][2] == 200


def test_trust_stores(secure):
    certificate = ssl.PEM_cert_to_DER_cert(Path("cert.pem").read_text())
    store = struct.pack(">IIIIH1sQH5sI", 0xFEEDFEED, 2, 1, 2, 1, b"a", 0, 5, b"X.509", len(certificate)) + certificate
    seal = hashlib.sha1("changeit".encode("utf-16-be") + b"Mighty Aphrodite" + store).digest()
    Path("store.jks").write_bytes(store + seal)
    for name in ("cert.pem", "store.jks"):
        assert once(VALUE, call("Rest", secure.url, trustStoreFile=name, trustStorePassword="changeit"))[0][2] == 200
    assert "is wrong" in error(VALUE, call("Rest", secure.url, trustStoreFile="store.jks", trustStorePassword="other"))
    assert "no JKS, PKCS12 or PEM" in error(VALUE, call("Rest", secure.url, trustStoreFile="key.pem"))


def test_each_row_gives_its_method(server):
    once(grid("how", ["GET", "DELETE"]), call("Rest", server.url, dynamicMethod=True, methodFieldName="how"))
    assert [request["line"] for request in server.requests] == ["GET /", "DELETE /"]


@pytest.mark.parametrize(
    ("kind", "expected"), [("TEXT PLAIN", "text/plain"), ("JSON", "application/json"), ("XML", "application/xml")]
)
def test_the_type_of_a_body(server, kind, expected):
    once(VALUE, call("Rest", server.url, method="POST", bodyField="v", applicationType=kind))
    assert server.requests[0]["headers"]["Content-Type"] == expected


@pytest.mark.parametrize("type", ["Rest", "HTTP", "HTTPPOST"])
def test_the_time_of_a_reply(server, type):
    [(_, millis)] = once(VALUE, call(type, server.url, result={"response_time": "millis"}))
    assert isinstance(millis, int) and 0 <= millis < 60_000


def test_rest_waits_only_so_long_for_a_reply(server):
    assert "in time" in error(VALUE, call("Rest", f"{server.url}/silent", readTimeout=100))


@pytest.mark.parametrize(
    ("type", "tag"),
    [("Rest", "connectionTimeout"), ("HTTP", "connectionTimeout"), ("WebServiceAvailable", "connectTimeOut")],
)
def test_the_wait_for_a_connection(server, type, tag):
    asking = call(type, "", urlInField=True, urlField="url", resultfieldname="up", **{tag: 45_500})
    with mock.patch.object(connection, "create_connection", wraps=connection.create_connection) as connecting:
        once(grid("url", [server.url]), asking)
    connecting.assert_called_once_with(
        ("127.0.0.1", server.server_port), 45.5, source_address=None, socket_options=mock.ANY
    )
