"""Runs pykitchen's server on loopback, and calls it as a scheduler would."""

import base64
import http.client
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from lxml import etree

from pykitchen.formats.carte.documents import unpacked_log
from tests.support.kettle import entry, xml
from tests.support.servers import free_port, serving

_SCRIPT = "import sys; del sys.path[0]; from pykitchen.cli import main; main()"
"""As an installed command runs."""
LOGIN = "ann:s3cret-word"


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.content = response.read()

    def __getitem__(self, path):
        return self.xml.findtext(path)

    @property
    def xml(self):
        return etree.fromstring(self.content)

    @property
    def text(self):
        return self.content.decode()

    @property
    def log(self):
        return unpacked_log(self["logging_string"])


class Client:
    def __init__(self, port, login=LOGIN, tls=None):
        self.port = port
        self.login = login
        self.tls = tls

    def request(self, target, body=None, headers=None, method=None, login=None):
        login = self.login if login is None else login
        sent = {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"} if login else {}
        if self.tls:
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=120, context=self.tls)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        with closing(connection):
            connection.request(method or ("GET" if body is None else "POST"), target, body, sent | (headers or {}))
            return Reply(connection.getresponse())

    def call(self, service, body=None, /, headers=None, **arguments):
        return self.request(f"/kettle/{service}/?{urlencode({'xml': 'Y'} | arguments)}", body, headers)

    def execute(self, job, **arguments):
        """Gives the id."""
        reply = self.call("executeJob", job=job, **arguments)
        assert reply["result"] == "OK", reply.text
        return reply["id"]

    def register(self, path, **configuration):
        reply = self.call("registerJob" if path.suffix == ".kjb" else "registerTrans", posting(path, **configuration))
        assert reply["result"] == "OK", reply.text
        return reply["id"]

    def status(self, ticket, kind="job", **arguments):
        return self.call(f"{kind}Status", name="", id=ticket, **arguments)

    def ended(self, ticket, kind="job", pause=0.01, **arguments):
        def if_ended():
            reply = self.status(ticket, kind, **arguments)
            return reply if reply["status_desc"].startswith(("Finished", "Stopped")) else None

        return until(if_ended, pause)

    def listed(self):
        """Each id's status."""
        runs = self.call("status").xml.iter("jobstatus", "transstatus")
        return {run.findtext("id"): run.findtext("status_desc") for run in runs}


class Server(Client):
    def __init__(self, home, port, process, login, tls):
        super().__init__(port, login, tls)
        self.home = home
        self.process = process

    @property
    def output(self):
        return (self.home / "server.log").read_text()

    def as_slave(self, name="far", **changes):
        user, password = self.login.split(":")
        server = {"name": name, "hostname": "127.0.0.1", "port": self.port, "username": user, "password": password}
        return {"slaveserver": server | changes}


def command(*words):
    return [sys.executable, "-c", _SCRIPT, "serve", *map(str, words)]


@contextmanager
def carte(home, *words, port=None, login=LOGIN, tls=None, **variables):
    """A server whose Kettle home is this folder. Unless `login` is empty or a password file is there, it gets one."""
    home = Path(home).absolute()
    passwords = home / ".kettle" / "kettle.pwd"
    passwords.parent.mkdir(parents=True, exist_ok=True)
    if login and not passwords.exists():
        passwords.write_text(login + "\n")
    port = port or free_port()
    environment = os.environ | {"KETTLE_HOME": str(home), "TZ": "UTC"} | variables
    with (
        open(home / "server.log", "a") as log,
        serving(
            command(*(words or ("127.0.0.1", port))),
            lambda: Client(port, "", tls).call("status"),
            stop=signal.SIGTERM,
            stdout=log,
            stderr=subprocess.STDOUT,
            env=environment,
            cwd=home,
        ) as process,
    ):
        server = Server(home, port, process, login, tls)
        yield server
    assert "Traceback" not in server.output, server.output


def posting(path, parameters=None, variables=None, **more):
    """The body of `registerJob` or `registerTrans`."""
    root = etree.parse(path).getroot()
    settings = {"parameters": _pairs("parameter", parameters), "variables": _pairs("variable", variables)} | more
    body = etree.Element(f"{root.tag}_configuration")
    body.extend([root, xml(f"{root.tag}_execution_configuration", settings)])
    return etree.tostring(body)


def _pairs(tag, values):
    return {tag: [{"name": name, "value": value} for name, value in (values or {}).items()]}


def until(found, pause=0.01, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(pause)
    return result


def noting(text, file="seen.txt", name="note"):
    """An entry that adds a line to a file in the test's folder."""
    return entry("WRITE_TO_FILE", name, filename=Path(file).absolute(), content=f"{text}\n", appendFile=True)


def waiting(flag="go"):
    """An entry that writes its run's process id to `FLAG.pid`, and lasts until the file `FLAG` is there."""
    path = Path(flag).absolute()
    script = f"echo $PPID > {path}.new; mv {path}.new {path}.pid; until [ -e {path} ]; do sleep 0.02; done"
    return entry("SHELL", f"wait for {flag}", insertScript=True, script=script)


def process_waiting_for(flag="go"):
    until(Path(f"{flag}.pid").exists)
    return int(Path(f"{flag}.pid").read_text())


def seen(file="seen.txt"):
    return Path(file).read_text().splitlines() if Path(file).exists() else []
