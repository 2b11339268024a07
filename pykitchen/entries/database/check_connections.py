"""Check DB connections: true if a new login works for each.

>>> check = entry("CHECK_DB_CONNECTIONS", connections={"connection": {"name": "db"}})
>>> passes(check, connections=[db.connection()])
True
"""

from contextlib import closing

from pykitchen.api import ConnectionName, Effects, Entry, KettleError, Result, Tags, named, tag
from pykitchen.db import dialects

_SECONDS = {"second": 1, "minute": 60, "hour": 3600}


class Check(Tags):
    connection: ConnectionName = tag("name", "The database.", code="id_database|connection")
    hold: int = tag("waitfor", "How long to keep the connection open.", variables=True)
    unit: str = tag("waittime", "`millisecond`, `second`, `minute` or `hour`.")


class Settings(Tags):
    checks: tuple[Check, ...] = tag("connections/connection", "The connections.")


class CheckConnections(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(connects_to=named(*(check.connection for check in settings.checks)))

    def run(self, previous: Result) -> Result:
        errors = 0
        for check in self.settings.checks:
            try:
                connection = self.context.definition.connection(check.connection, self.variables)
                with closing(dialects.connect(connection, self.stop)):
                    self.stop.sleep(check.hold * _SECONDS.get(check.unit.lower(), 0.001))
            except KettleError as error:
                self.log.error(str(error))
                errors += 1
        return previous.failed(errors) if errors else previous.passed()
