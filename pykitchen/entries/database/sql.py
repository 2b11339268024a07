"""SQL: runs a script. The statements before a failing one stay committed.

>>> script = "create table city (name text); insert into city values ('Köln')"
>>> passes(entry("SQL", connection="db", sql=script), connections=[db.connection()])
True
>>> db("select * from city")
[('Köln',)]
"""

from pykitchen.api import UNKNOWN, ConnectionName, Effects, Entry, Result, SqlText, Tags, tag
from pykitchen.db.scripts import run_script, script_in


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    sql: str = tag("sql", "The script.")
    from_file: bool = tag("sqlfromfile", "Read the script from a file instead.")
    file: str = tag("sqlfilename", "That file, in the default charset.", variables=True)
    expand: bool = tag("useVariableSubstitution", "Replace variables in the script.")
    single: bool = tag("sendOneStatement", "Do not split it at semicolons.")


class Sql(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            statements=[SqlText(settings.connection, UNKNOWN if settings.from_file else settings.sql, settings.expand)],
            reads_files=[settings.file] if settings.from_file else [],
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        session = self.connect(settings.connection)
        script = script_in(settings.file, session.syntax) if settings.from_file else settings.sql
        run_script(session, self.variables.expand(script) if settings.expand else script, settings.single)
        return previous.passed()
