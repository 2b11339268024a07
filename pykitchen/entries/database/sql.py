"""SQL: runs a script. The statements before a failing one stay committed."""

from pykitchen.api import ConnectionName, Entry, Result, Tags, locate, tag
from pykitchen.db.scripts import run_script
from pykitchen.values import text


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    sql: str = tag("sql", "The script.")
    from_file: bool = tag("sqlfromfile", "Read the script from a file instead.")
    file: str = tag("sqlfilename", "That file, in the default charset.", variables=True)
    expand: bool = tag("useVariableSubstitution", "Replace variables in the script.")
    single: bool = tag("sendOneStatement", "Do not split it at semicolons.")


class Sql(Entry[Settings]):
    def run(self, previous: Result) -> Result:
        s = self.settings
        script = s.sql
        if s.from_file:
            script = (
                locate(s.file).read_bytes().decode(text.charset(), text.bad_character_rule()).removeprefix("\ufeff")
            )
        run_script(self.connect(s.connection), self.variables.expand(script) if s.expand else script, s.single)
        return previous.passed()
