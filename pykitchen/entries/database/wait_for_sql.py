"""Wait for SQL: asks again and again until a table or query has the wanted number of rows."""

import math
import time

from pykitchen.api import Effects, Entry, Result, SqlText, TableName, tag
from pykitchen.db.errors import CannotConnect, DatabaseError, SessionLost
from pykitchen.toolkit.database.row_count import Counted, RowCount


class Settings(RowCount):
    timeout: int = tag("maximum_timeout", "The most seconds to wait; 0 for no end.", variables=True)
    interval: int = tag("check_cycle_time", "Seconds between two tries.", default=60, variables=True)
    timeout_is_success: bool = tag("success_on_timeout", "Be true when the time is up.")


class WaitForSql(Entry[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            reads_tables=[] if s.custom else [TableName(s.connection, s.schema, s.table)],
            queries=[SqlText(s.connection, s.sql, s.expand)] if s.custom else [],
        )

    def run(self, previous: Result) -> Result:
        s = self.settings
        deadline = time.monotonic() + (s.timeout if s.timeout > 0 else math.inf)
        self.has_connected = False
        self.so_far = s.with_rows(previous)
        while not ((found := self._ask()) and found.holds):
            if (left := deadline - time.monotonic()) <= 0:
                self.log.basic(f"The rows did not come within {s.timeout} second(s)")
                return s.with_rows(previous).passed() if s.timeout_is_success else s.with_rows(previous).failed()
            self.stop.sleep(min(s.interval if s.interval > 0 else 60, left))
        return s.with_rows(previous, found.rows).passed()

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
