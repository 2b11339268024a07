"""Check webservice availability, Telnet a host, and Ping a host."""

import os
import shutil
from contextlib import suppress
from enum import Enum

from pykitchen.api import Effects, Entry, KettleError, Result, Tags, tag
from pykitchen.core import processes
from pykitchen.net import calls, hosts
from pykitchen.toolkit.network.probe import Probe

ECHO_PORT = 7


class WebService(Probe):
    url: str = tag("url", "The address.", variables=True)


class WebServiceAvailable(Entry[WebService]):
    @staticmethod
    def effects(settings: WebService) -> Effects:
        return Effects(asks=[settings.url])

    def run(self, previous: Result) -> Result:
        url = self.settings.url
        with self.settings.client(url, self.stop) as client, client.open("GET", url) as reply:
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
    def effects(settings: Port) -> Effects:
        return Effects(asks=[settings.host])

    def run(self, previous: Result) -> Result:
        settings = self.settings
        seconds = settings.timeout / 1000 if settings.timeout > 0 else calls.timeout()
        with calls.explained(f"{settings.host}:{settings.port}", self.stop):
            hosts.knock(settings.host, settings.port, seconds, self.stop)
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
    def effects(settings: Pinging) -> Effects:
        return Effects(asks=[settings.host])

    def run(self, previous: Result) -> Result:
        settings = self.settings
        echoes = settings.method != Method.PROGRAM and self._echoes()
        if not echoes and not self._answers_ping():
            raise KettleError(f"{settings.host} does not answer")
        return previous.passed()

    def _echoes(self) -> bool:
        """A host that refuses the connection is there too."""
        settings = self.settings
        millis = settings.timeout if settings.timeout > 0 else 300
        with suppress(OSError):
            with suppress(ConnectionRefusedError):
                hosts.knock(settings.host, ECHO_PORT, millis / 1000, self.stop)
            return True
        return False

    def _answers_ping(self) -> bool:
        settings = self.settings
        if settings.host.startswith(("-", "/")):
            raise KettleError(f"[{settings.host}] is not the name of a host")
        if settings.method == Method.ECHO and not shutil.which("ping"):
            return False
        command = ["ping", "-n" if os.name == "nt" else "-c", str(max(settings.packets, 1)), settings.host]
        with processes.started(command, self.stop) as ping:
            ping.communicate()
        return ping.returncode == 0
