import base64
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.storage import locate, working_for


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        allowed = self.headers["Authorization"] == "Basic " + base64.b64encode(b"me:p@ss").decode()
        codes = {"/missing": 404, "/moved": 302, "/private": 200 if allowed else 401}
        self.send_response(codes.get(self.path, 200))
        self.send_header("Location", "/here")
        self.send_header("Last-Modified", "Thu, 01 Jan 1970 00:00:02 GMT")
        self.send_header("Content-Length", len(self.path) + 100 * (self.path == "/cut"))
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_reading(site):
    file = locate(f"http://{site}/a%20b.csv?token=x%2F/y")
    assert (file.name, file.read_bytes()) == ("a b.csv", b"/a%20b.csv?token=x%2F/y")
    assert file.status() == (False, 23, 2000) and "token" not in str(file) and locate(file.url) == file
    assert locate(file.parent.url + "c").read_bytes() == file.parent.child("c").read_bytes() == b"/c"
    assert locate(f"http://{site}/moved").read_bytes() == b"/here"
    assert locate(f"http://me:p@ss@{site}/private").read_bytes() == b"/private"
    assert not locate(f"http://{site}/missing").exists()


@pytest.mark.parametrize(("path", "message"), [("missing", "404"), ("private", "401"), ("cut", "cut short")])
def test_no_error_page_or_half_file_passes_for_content(site, path, message):
    with pytest.raises((OSError, KettleError), match=message):
        locate(f"http://{site}/{path}").read_bytes()


def test_it_cannot_be_written(site):
    with pytest.raises(OSError, match="can only be read"):
        locate(f"http://{site}/a").write()


def test_a_wait_ends_on_a_timeout_or_a_stop(monkeypatch):
    monkeypatch.setenv("PYKITCHEN_NETWORK_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        file, stop = locate(f"http://127.0.0.1:{silent.getsockname()[1]}/a"), Stop()
        with pytest.raises(KettleError, match="did not answer in time"):
            file.read_bytes()
        threading.Timer(0.05, stop.set).start()
        with pytest.raises(Stopped), working_for(stop, Variables()):
            file.read_bytes()
