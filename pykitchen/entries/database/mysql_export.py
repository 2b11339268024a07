"""Bulk load from MySQL into file: the server writes a table into a file of its own."""

import os

from pykitchen.api import Effects, Entry, KettleError, Result, TableName, locate, tag
from pykitchen.toolkit.database.mysql_file import FileSettings, clause
from pykitchen.values.date_mask import format_instant

_NEW_NAME, _DO_NOTHING, _FAIL = 0, 1, 2


class Settings(FileSettings):
    limit: int = tag("limitlines", "The most rows; 0 for all.", variables=True)
    high_priority: bool = tag("highpriority", "Read with HIGH_PRIORITY.")
    only_text_enclosed: bool = tag("optionenclosed", "Enclose only text.")
    dump: int = tag("outdumpvalue", "0 for OUTFILE, else DUMPFILE.", default=-1)
    if_exists: int = tag("iffileexists", "0 adds the time to the name, 1 does nothing, 2 fails.", default=-1)


class MySQLExport(Entry[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_tables=[TableName(s.connection, s.schema, s.table)], writes_files=[s.file])

    def run(self, previous: Result) -> Result:
        s, name = self.settings, self.settings.file
        if os.path.exists(name):  # it is the server's path, which this machine may not have
            if s.if_exists == _DO_NOTHING:
                return previous.passed()
            if s.if_exists == _FAIL:
                raise KettleError(f"The file {name} exists")
            if s.if_exists == _NEW_NAME:
                stem, extension = (name[:-4], name[-4:]) if name[-4:-3] == "." else (name, "")
                name = stem + format_instant("_yyyyddMM_hhmmssSSS") + extension
        session = self.connect(s.connection)
        enclosed = "OPTIONALLY ENCLOSED" if s.only_text_enclosed else "ENCLOSED"
        layout = clause("FIELDS", {"TERMINATED": s.separator, enclosed: s.enclosure})
        words = [
            f"SELECT {'HIGH_PRIORITY ' * s.high_priority}{s.column_list(session) or '*'}",
            f"INTO {'DUMPFILE' if s.dump else 'OUTFILE'} {session.string_literal(name)}",
            *([] if s.dump else [layout, clause("LINES", {"TERMINATED": s.line_end})]),
            f"FROM {session.qualified(s.schema, s.table)}",
            f"LIMIT {s.limit}" * (s.limit > 0),
            "LOCK IN SHARE MODE",
        ]
        session.execute(" ".join(words))
        return (previous.with_files(self.result_file(locate(name))) if s.add_to_result else previous).passed()
