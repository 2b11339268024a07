import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.entries import fails, giving_rows, lay_out, succeeds


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        reply = f"{self.command} {self.path} {self.headers['Authorization']} {body};".encode()
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(reply) + (self.path == "/cut")))
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def port():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_rows_upload_and_append(port):
    lay_out("数据")
    url = f"http://127.0.0.1:{port}"
    rows = giving_rows("URL, UPLOAD, DESTINATION", [(f"{url}/a", None, "out/x"), (f"{url}/b", "数据", "out/x")])
    succeeds("HTTP", after=[rows], run_every_row=True, file_appended=True, username="u", password="p")
    assert Path("out/x").read_text() == "GET /a Basic dTpw ;POST /b Basic dTpw 数据;"


@pytest.mark.parametrize("append", [False, True])
@pytest.mark.parametrize(("path", "message"), [("missing", "answered 404"), ("cut", "cut short")])
def test_a_failure_leaves_the_target_alone(port, path, message, append):
    lay_out("old")
    assert message in fails("HTTP", url=f"http://127.0.0.1:{port}/{path}", targetfilename="old", file_appended=append)
    assert Path("old").read_text() == "old"


@pytest.mark.parametrize(("direct", "asked"), [("", "http://127.0.0.1"), (r"127\..*", "/a")])
def test_proxy(port, direct, asked):
    proxy = {"proxy_host": "127.0.0.1", "proxy_port": port, "non_proxy_hosts": direct}
    succeeds("HTTP", url=f"http://127.0.0.1:{port}/a", targetfilename="out", **proxy)
    assert Path("out").read_text().startswith(f"GET {asked}")


def test_availability(port, silent_port):
    succeeds("WEBSERVICE_AVAILABLE", url=f"http://127.0.0.1:{port}/")
    succeeds("TELNET", hostname="127.0.0.1", port=port)
    assert "404" in fails("WEBSERVICE_AVAILABLE", url=f"http://127.0.0.1:{port}/missing")
    assert "in time" in fails("WEBSERVICE_AVAILABLE", url=f"http://127.0.0.1:{silent_port}/", readTimeOut=100)


def test_ping_by_the_echo_port(port, monkeypatch):
    monkeypatch.setattr("pykitchen.entries.network.reachable.ECHO_PORT", port)
    succeeds("PING", hostname="127.0.0.1", pingtype="systemPing")
    assert "not the name of a host" in fails("PING", hostname="-V", pingtype="classicPing")


def test_rows_with_other_field_names(port):
    lay_out("body")
    rows = giving_rows("address, send, keep", [(f"http://127.0.0.1:{port}/a", "body", "out")])
    names = {"url_fieldname": "address", "upload_fieldname": "send", "dest_fieldname": "keep"}
    succeeds("HTTP", after=[rows], run_every_row=True, **names)
    assert Path("out").read_text() == "POST /a None body;"


@pytest.mark.parametrize("in_result", [False, True])
def test_an_upload_with_a_dated_reply(port, in_result):
    lay_out("body")
    dated = {"targetfilename": "out", "date_time_added": True, "targetfilename_extention": "txt"}
    url = f"http://127.0.0.1:{port}/a"
    outcome = succeeds("HTTP", url=url, uploadfilename="body", addfilenameresult=in_result, **dated)
    [reply] = Path().glob("out_????????_??????.txt")
    assert reply.read_text() == "POST /a None body;"
    assert [Path(name).name for name in outcome.files] == ([reply.name] if in_result else [])


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
@pytest.mark.parametrize("tag", ["nbr_packets", "nbrpaquets"])
def test_ping_is_told_the_number_of_packets(tag, tmp_path, monkeypatch):
    Path("ping").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/arguments"\n')
    Path("ping").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    succeeds("PING", hostname="127.0.0.1", pingtype="classicPing", **{tag: 5})
    assert Path("arguments").read_text() == "-c 5 127.0.0.1\n"
