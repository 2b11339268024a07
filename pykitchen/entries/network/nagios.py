"""Send Nagios passive check: reports a service's state to an NSCA server."""

import platform
from enum import Enum

from pykitchen.api import Effects, Entry, Password, Result, Tags, tag
from pykitchen.net import calls, nsca


class Level(Enum):
    UNKNOWN = "unknown"
    OK = "ok"
    WARNING = "warning"
    CRITICAL = "critical"


_STATUSES = {Level.OK: 0, Level.WARNING: 1, Level.CRITICAL: 2, Level.UNKNOWN: 3}


class Settings(Tags):
    host: str = tag("servername", "The NSCA server.", variables=True, required=True)
    port: int = tag("port", "Its port.", default=5667, variables=True)
    password: Password = tag("password", "Its password.")
    encryption: nsca.Encryption = tag("encryptionMode", "Its encryption.")
    connect_millis: int = tag("connectionTimeOut", "How long connecting may take.", default=5000, variables=True)
    answer_millis: int = tag("responseTimeOut", "How long it may stay silent.", default=10000, variables=True)
    sender: str = tag("senderServerName", "The host that is reported on; blank for this one.", variables=True)
    service: str = tag("senderServiceName", "Its service.", default="UNDEFINED", variables=True)
    level: Level = tag("level", "Its state.")
    message: str = tag("message", "The text.", variables=True, required=True)


class SendNagiosCheck(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=[settings.host])

    def run(self, previous: Result) -> Result:
        settings = self.settings
        server = nsca.Server(
            settings.host,
            settings.port,
            settings.encryption,
            settings.password.encode(),
            connect_seconds=settings.connect_millis / 1000 or calls.timeout(),
            answer_seconds=settings.answer_millis / 1000 or calls.timeout(),
        )
        check = nsca.Check(
            settings.sender or platform.node(), settings.service, _STATUSES[settings.level], settings.message
        )
        nsca.send(server, check, self.stop)
        return previous.passed()
