"""Wait for SQL: asks again and again until a table or query has the wanted number of rows.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> filled = entry("WAIT_FOR_SQL", connection="db", tablename="city", success_condition="rows_count_greater")
>>> passes(filled, connections=[db.connection()])
True
"""

import math
import time

from pykitchen.api import Effects, Entry, Result, tag
from pykitchen.db.errors import CannotConnect, DatabaseError, SessionLost
from pykitchen.toolkit.database.row_count import Counted, RowCount


class Settings(RowCount):
    timeout: int = tag("maximum_timeout", "The most seconds to wait; 0 for no end.", variables=True)
    interval: int = tag("check_cycle_time", "Seconds between two tries.", default=60, variables=True)
    timeout_is_success: bool = tag("success_on_timeout", "Be true when the time is up.")


class WaitForSql(Entry[Settings]):
    has_connected = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return settings.effects(only_tests=False)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        deadline = time.monotonic() + (settings.timeout if settings.timeout > 0 else math.inf)
        self.so_far = settings.with_rows(previous)
        while not ((found := self._ask()) and found.holds):
            if (left := deadline - time.monotonic()) <= 0:
                self.log.basic(f"The rows did not come within {settings.timeout} second(s)")
                return (
                    settings.with_rows(previous).passed()
                    if settings.timeout_is_success
                    else settings.with_rows(previous).failed()
                )
            self.stop.sleep(min(settings.interval if settings.interval > 0 else 60, left))
        return settings.with_rows(previous, found.rows).passed()

    def _ask(self) -> Counted | None:
        """The table may be yet to come, and the server may restart. Only the first login has to work."""
        try:
            with self.session(self.settings.connection) as session:
                self.has_connected = True
                return self.settings.counted(session, self.variables)
        except (CannotConnect, DatabaseError, SessionLost) as error:
            if not self.has_connected:
                raise
            self.log.error(str(error))
            return None
