"""Execute row SQL script: runs the SQL that each row carries, or the file that it names.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> each = step("ExecSQLRow", connection="db", sql_field="script", delete_field="deleted")
>>> show(grid("script", ["delete from city"]), each, connections=[db.connection()])
script | deleted
delete from city | 1
"""

from collections import Counter
from collections.abc import Iterator

from pykitchen.api import (
    UNKNOWN,
    Batch,
    ConnectionName,
    Effects,
    KeepsWrites,
    Operator,
    Output,
    Rejected,
    SqlText,
    Tags,
    named,
    tag,
)
from pykitchen.core.errors import describe
from pykitchen.db.errors import DatabaseError
from pykitchen.db.scripts import run_script, run_scripts, script_in
from pykitchen.db.session import Session
from pykitchen.toolkit.database.row_by_row import gathered
from pykitchen.toolkit.database.statistics import Statistics


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTION_NAME")
    field: str = tag("sql_field", "The field with the script.", inject="SQL_FIELD_NAME")
    from_file: bool = tag("sqlFromfile", "It holds a file's name instead.", inject="READ_SQL_FROM_FILE")
    single: bool = tag("sendOneStatement", "Do not split at semicolons.", default=True, inject="SEND_SINGLE_STATEMENT")
    commit: int = tag("commit", "Rows to a commit; 0 commits each statement.", inject="COMMIT_SIZE")
    statistics: Statistics = tag(".", "Fields for what it did.")


class ExecuteRowSql(Operator[Settings], KeepsWrites):
    error_code = "ExecSQLRow001"

    session: Session
    done = 0

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            statements=[SqlText(settings.connection, UNKNOWN)], reads_files=named(unknown=settings.from_file)
        )

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)
        if self.settings.commit > 1 or (self.settings.commit == 1 and not self.settings.single):
            self.session.begin()

    def process(self, batch: Batch) -> Iterator[Output]:
        runs, failures = gathered(self, self._outcomes(batch[self.settings.field].texts().to_list()), self._count)
        yield batch.take(list(runs)).add(*self.settings.statistics.columns(list(runs.values())))
        yield Rejected(batch, failures)

    def finish(self) -> tuple[()]:
        self.session.commit()
        return ()

    def keep_written(self) -> None:
        self.session.commit()

    def _outcomes(self, texts: list[str]) -> Iterator[Counter[str] | DatabaseError]:
        """The statements up to the next commit are handed over together."""
        settings = self.settings
        going_on = self.copy.has_error_hop
        if settings.from_file or not all(texts):
            yield from self.session.each(texts, self._run, going_on)
            return
        start = 0
        while start < len(texts):
            count = len(texts) if self.session.autocommit or settings.commit <= 0 else -self.done % settings.commit + 1
            scripts = [(text, ()) for text in texts[start : start + count]]
            yield from run_scripts(self.session, scripts, settings.single, going_on)
            start += count

    def _run(self, text: str | None) -> Counter[str]:
        if not text:
            raise DatabaseError(f"The field [{self.settings.field}] is empty")
        try:
            script = script_in(text, self.session.syntax) if self.settings.from_file else text
        except OSError as error:
            raise DatabaseError(describe(error)) from None
        return run_script(self.session, script, self.settings.single)

    def _count(self) -> None:
        """Kettle counts the rows before this one, so its first commit follows the first row."""
        if self.settings.commit > 0 and self.done % self.settings.commit == 0:
            self.session.commit()
        self.done += 1
