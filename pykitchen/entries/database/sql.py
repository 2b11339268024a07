"""SQL: runs a script. The statements before a failing one stay committed."""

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
    def effects(s: Settings) -> Effects:
        return Effects(
            statements=[SqlText(s.connection, UNKNOWN if s.from_file else s.sql, s.expand)],
            reads_files=[s.file] if s.from_file else [],
        )

    def run(self, previous: Result) -> Result:
        s = self.settings
        session = self.connect(s.connection)
        script = script_in(s.file, session.syntax) if s.from_file else s.sql
        run_script(session, self.variables.expand(script) if s.expand else script, s.single)
        return previous.passed()
