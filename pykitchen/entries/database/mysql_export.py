"""Bulk load from MySQL into file: the server writes a table into a file of its own."""

import os

from pykitchen.api import Effects, Entry, KettleError, Result, TableName, locate, tag
from pykitchen.db.session import Session
from pykitchen.toolkit.database.mysql_file import FileSettings, clause
from pykitchen.values.date_mask import format_instant

_NEW_NAME = 0
_DO_NOTHING = 1
_FAIL = 2


class Settings(FileSettings):
    limit: int = tag("limitlines", "The most rows; 0 for all.", variables=True)
    high_priority: bool = tag("highpriority", "Read with HIGH_PRIORITY.")
    only_text_enclosed: bool = tag("optionenclosed", "Enclose only text.")
    dump: int = tag("outdumpvalue", "0 for OUTFILE, else DUMPFILE.", default=-1)
    if_exists: int = tag("iffileexists", "0 adds the time to the name, 1 does nothing, 2 fails.", default=-1)


class MySQLExport(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        return Effects(reads_tables=[table], requires={table: ()}, writes_files=[settings.file])

    def run(self, previous: Result) -> Result:
        settings = self.settings
        name = self.settings.file
        if os.path.exists(name):  # it is the server's path, which this machine may not have
            if settings.if_exists == _DO_NOTHING:
                return previous.passed()
            if settings.if_exists == _FAIL:
                raise KettleError(f"The file {name} exists")
            if settings.if_exists == _NEW_NAME:
                name = _with_time(name)
        session = self.connect(settings.connection)
        session.execute(self._statement(session, name))
        return (previous.with_files(self.result_file(locate(name))) if settings.add_to_result else previous).passed()

    def _statement(self, session: Session, file: str) -> str:
        settings = self.settings
        words = ["SELECT HIGH_PRIORITY" if settings.high_priority else "SELECT", settings.column_list(session) or "*"]
        if settings.dump:
            words.append(f"INTO DUMPFILE {session.string_literal(file)}")
        else:
            enclosed = "OPTIONALLY ENCLOSED" if settings.only_text_enclosed else "ENCLOSED"
            words.append(f"INTO OUTFILE {session.string_literal(file)}")
            words.append(clause("FIELDS", {"TERMINATED": settings.separator, enclosed: settings.enclosure}))
            words.append(clause("LINES", {"TERMINATED": settings.line_end}))
        words.append(f"FROM {session.qualified(settings.schema, settings.table)}")
        if settings.limit > 0:
            words.append(f"LIMIT {settings.limit}")
        return " ".join([*words, "LOCK IN SHARE MODE"])


def _with_time(name: str) -> str:
    """Kettle only knows extensions of three letters."""
    stamp = format_instant("_yyyyddMM_hhmmssSSS")
    return name[:-4] + stamp + name[-4:] if name[-4:-3] == "." else name + stamp
