"""Check webservice availability, Telnet a host, and Ping a host."""

import os
import shutil
from contextlib import suppress
from enum import Enum

from pykitchen.api import Effects, Entry, KettleError, Result, Tags, tag
from pykitchen.core import processes
from pykitchen.net import calls, hosts, http

ECHO_PORT = 7


class WebService(Tags):
    url: str = tag("url", "The address.", variables=True)
    connect_timeout: int = tag("connectTimeOut", "The milliseconds to wait for a connection.", variables=True)
    read_timeout: int = tag("readTimeOut", "The milliseconds to wait for the answer.", variables=True)


class WebServiceAvailable(Entry[WebService]):
    @staticmethod
    def effects(s: WebService) -> Effects:
        return Effects(asks=[s.url])

    def run(self, previous: Result) -> Result:
        s = self.settings
        client = http.Client(
            self.stop, None, http.Proxy.of_system(s.url), s.connect_timeout / 1000, s.read_timeout / 1000
        )
        with client, client.open("GET", s.url) as reply:
            if reply.status >= 400:
                raise KettleError(f"{reply.server} answered {reply.status} {reply.reason}")
        return previous.passed()


class Host(Tags):
    host: str = tag("hostname", "The host.", variables=True, required=True)
    timeout: int = tag("timeout", "The milliseconds to wait.", variables=True)


class Port(Host):
    port: int = tag("port", "Its port.", default=23, variables=True)


class Telnet(Entry[Port]):
    @staticmethod
    def effects(s: Port) -> Effects:
        return Effects(asks=[s.host])

    def run(self, previous: Result) -> Result:
        s = self.settings
        seconds = s.timeout / 1000 if s.timeout > 0 else calls.timeout()
        with calls.explained(f"{s.host}:{s.port}", self.stop):
            hosts.knock(s.host, s.port, seconds, self.stop)
        return previous.passed()


class Method(Enum):
    PROGRAM = "classicPing"
    ECHO = "systemPing"
    BOTH = "bothPings"


class Pinging(Host):
    method: Method = tag("pingtype", "`classicPing` runs `ping`; the others first try the echo port.")
    packets: int = tag("nbr_packets|nbrpaquets", "The packets that `ping` sends.", default=2, variables=True)


class Ping(Entry[Pinging]):
    @staticmethod
    def effects(s: Pinging) -> Effects:
        return Effects(asks=[s.host])

    def run(self, previous: Result) -> Result:
        s = self.settings
        if not (s.method != Method.PROGRAM and self._echoes()) and not self._answers_ping():
            raise KettleError(f"{s.host} does not answer")
        return previous.passed()

    def _echoes(self) -> bool:
        """A host that refuses the connection is there too."""
        s = self.settings
        with suppress(OSError):
            with suppress(ConnectionRefusedError):
                hosts.knock(s.host, ECHO_PORT, (s.timeout if s.timeout > 0 else 300) / 1000, self.stop)
            return True
        return False

    def _answers_ping(self) -> bool:
        s = self.settings
        if s.host.startswith(("-", "/")):
            raise KettleError(f"[{s.host}] is not the name of a host")
        if s.method == Method.ECHO and not shutil.which("ping"):
            return False
        command = ["ping", "-n" if os.name == "nt" else "-c", str(max(s.packets, 1)), s.host]
        with processes.started(command, self.stop) as ping:
            ping.communicate()
        return ping.returncode == 0
