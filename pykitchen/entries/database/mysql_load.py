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
    def effects(s: Settings) -> Effects:
        return Effects(writes_tables=[TableName(s.connection, s.schema, s.table)], reads_files=[s.file])

    def run(self, previous: Result) -> Result:
        s, session = self.settings, self.connect(self.settings.connection)
        name = s.file if s.local else s.file.replace("\\", "/") if s.file[1:2] == ":" else str(locate(s.file))
        words = [
            "LOAD DATA",
            {1: "LOW_PRIORITY", 2: "CONCURRENT"}.get(s.priority, ""),
            f"{'LOCAL ' * s.local}INFILE {session.string_literal(name)}",
            f"{'REPLACE' if s.replace else 'IGNORE'} INTO TABLE {session.qualified(s.schema, s.table)}",
            clause("FIELDS", {"TERMINATED": s.separator, "ENCLOSED": s.enclosure, "ESCAPED": s.escape}),
            clause("LINES", {"STARTING": s.line_start, "TERMINATED": s.line_end}),
            f"IGNORE {s.skip} LINES" * (s.skip > 0),
            f"({s.column_list(session)})" * bool(s.columns.strip()),
        ]
        session.execute(" ".join(words))
        return (previous.with_files(self.result_file(locate(s.file))) if s.add_to_result else previous).passed()
