"""A test database that the user keeps, for a connection that compare cannot copy."""

from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from pykitchen.core import system
from pykitchen.core.stop import Stop
from pykitchen.db import dialects
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Session
from pykitchen.model.connection import Connection
from pykitchen.tools.compare import programs, table_files
from pykitchen.values.column import Column
from pykitchen.values.python import python_values


class Mapped:
    def __init__(self, connection: Connection, reset: str, tables: Iterable[str]) -> None:
        self.connection = connection
        """To the test database."""
        self._reset = reset
        self.tables = set(tables)
        """Those to compare, as SQL names them."""

    def reset(self) -> None:
        shell = [system.variable("COMSPEC"), "/c"] if system.variable("COMSPEC") else ["/bin/sh", "-c"]
        purpose = f"The reset command of [{self.connection.name}]"
        programs.run(purpose, [*shell, self._reset], system.working_folder())

    def read_tables(self, folder: Path) -> None:
        renamed = self.connection.but(name="test database")  # a setting for its own name would lead to production
        with closing(dialects.connect(renamed, Stop())) as session:
            for table in self._existing(session):
                fields = session.fields_of(table)
                types = [field.type.value for field in fields]
                name = f"{self.connection.name}: {table}"
                heading = table_files.Heading(name, [field.name for field in fields], types)
                with table_files.writing(folder, heading) as file:
                    for batch in session.query(f"select * from {table}"):
                        file.writelines(map(table_files.line, zip(*map(_texts, batch.columns), strict=True)))

    def _existing(self, session: Session) -> list[str]:
        found = []
        for table in sorted(self.tables):
            with suppress(DatabaseError), session.attempt():
                session.fields_of(table)
                found.append(table)
        return found


def _texts(column: Column) -> list[str | None]:
    """Without a mask, which would round numbers and cut times."""
    return [None if value is None else str(value) for value in python_values(column)]
