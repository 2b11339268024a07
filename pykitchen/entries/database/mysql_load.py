"""Bulk load into MySQL: LOAD DATA from a file here or on the server."""

from pykitchen.api import Effects, Entry, Result, TableName, locate, tag
from pykitchen.toolkit.database.mysql_file import FileSettings, clause


class Settings(FileSettings):
    escape: str = tag("escaped", "The escape character.", variables=True)
    line_start: str = tag("linestarted", "Before lines.", variables=True)
    skip: int = tag("ignorelines", "Lines to skip.", variables=True)
    replace: bool = tag("replacedata", "A row replaces one with the same key, instead of being passed over.")
    local: bool = tag("localinfile", "The file is on this machine, not on the server.")
    priority: int = tag("prorityvalue", "1 for LOW_PRIORITY, 2 for CONCURRENT.")


class MySQLLoad(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        return Effects(writes_tables=[table], requires={table: ()}, reads_files=[settings.file])

    def run(self, previous: Result) -> Result:
        settings = self.settings
        session = self.connect(self.settings.connection)
        words = [
            "LOAD DATA",
            {1: "LOW_PRIORITY", 2: "CONCURRENT"}.get(settings.priority, ""),
            "LOCAL INFILE" if settings.local else "INFILE",
            session.string_literal(self._path()),
            "REPLACE" if settings.replace else "IGNORE",
            f"INTO TABLE {session.qualified(settings.schema, settings.table)}",
            clause(
                "FIELDS", {"TERMINATED": settings.separator, "ENCLOSED": settings.enclosure, "ESCAPED": settings.escape}
            ),
            clause("LINES", {"STARTING": settings.line_start, "TERMINATED": settings.line_end}),
        ]
        if settings.skip > 0:
            words.append(f"IGNORE {settings.skip} LINES")
        if settings.columns.strip():
            words.append(f"({settings.column_list(session)})")
        session.execute(" ".join(words))
        return (
            previous.with_files(self.result_file(locate(settings.file))) if settings.add_to_result else previous
        ).passed()

    def _path(self) -> str:
        file = self.settings.file
        if self.settings.local:
            return file
        has_drive = file[1:2] == ":"
        return file.replace("\\", "/") if has_drive else str(locate(file))
