"""Execute SQL script: once before any row moves, or once for each row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pykitchen.api import (
    Batch,
    Column,
    ConnectionName,
    Failure,
    Field,
    KettleError,
    Output,
    Rejected,
    Step,
    Tags,
    Type,
    tag,
)
from pykitchen.db.scripts import run_script
from pykitchen.db.session import DatabaseError


class Statistics(Tags):
    updated: str = tag("update_field", "Field for the rows updated.")
    inserted: str = tag("insert_field", "Field for the rows inserted.")
    deleted: str = tag("delete_field", "Field for the rows deleted.")
    read: str = tag("read_field", "Field for the rows read.")

    def columns(self, runs: Sequence[Counter[str]]) -> list[Column]:
        names = {"UPDATE": self.updated, "INSERT": self.inserted, "DELETE": self.deleted, "SELECT": self.read}
        return [Column.of(Field(n, Type.INTEGER, 10, 0), [run[word] for run in runs]) for word, n in names.items() if n]


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    sql: str = tag("sql", "The script.", inject="SQL")
    expand: bool = tag("replace_variables", "Replace variables in it.", inject="REPLACE_VARIABLES")
    single: bool = tag("single_statement", "Do not split it at semicolons.", inject="EXECUTE_AS_A_SINGLE_STATEMENT")
    each_row: bool = tag("execute_each_row", "Run it for each row.", inject="EXECUTE_FOR_EACH_ROW")
    arguments: tuple[str, ...] = tag("arguments/argument/name", "The fields for its `?`.", inject="PARAMETER_NAME")
    bind: bool = tag("set_params", "Bind them, instead of pasting their text.", inject="BIND_PARAMETERS")
    quote: bool = tag("quoteString", "Put quotes around pasted Strings.", inject="QUOTE_STRINGS")
    statistics: Statistics = tag(".", "Fields for what it did.")


class ExecuteSql(Step[Settings]):
    error_code = "ExecSQL001"

    def start(self) -> None:
        s = self.settings
        self.session = self.connect(s.connection)
        self.sql = self.variables.expand(s.sql) if s.expand else s.sql
        if not s.each_row:
            self.touched = run_script(self.session, self.sql, s.single)

    def run(self) -> Iterator[Output]:
        if not self.settings.each_row:
            yield Batch.of(self.settings.statistics.columns([self.touched]), 1)
            return
        for batch in self.read():
            yield from self._for_each_row(batch)

    def _for_each_row(self, batch: Batch) -> Iterator[Output]:
        s, runs, failures = self.settings, dict[int, Counter[str]](), list[Failure]()
        arguments = batch.select(s.arguments)
        for number, row in enumerate(self.session.parameters(arguments) if s.bind else arguments.text_rows()):
            sql, parameters = (self.sql, row) if s.bind else (self._pasted(row, arguments), ())
            try:
                with self.session.attempt():
                    runs[number] = run_script(self.session, sql, s.single, parameters)
            except DatabaseError as error:
                failures.append(Failure(number, str(error)))
                if not self.copy.has_error_hop:
                    break
        yield batch.take(list(runs)).add(*s.statistics.columns(list(runs.values())))
        yield Rejected(batch, failures)

    def _pasted(self, row: Sequence[str | None], arguments: Batch) -> str:
        """Every `?` takes a value's text. Inside a string literal, the value cannot end that literal."""
        if self.sql.count("?") > len(row):
            raise KettleError(f"The SQL has {self.sql.count('?')} ? marker(s), but {len(row)} argument(s) are listed")
        values, parts = zip(row, arguments.fields, strict=True), []
        for kind, text in self.session.syntax.pieces(self.sql):
            first, *rest = text.split("?")
            parts.append(first)
            for following, (value, field) in zip(rest, values, strict=False):
                value = value or ""
                if kind == "string" and text[0] != "$":
                    escapes = self.session.syntax.backslash_escapes or text[0] != "'"
                    value = re.sub("''?", "''", value.replace("\\", "\\\\") if escapes else value)
                elif self.settings.quote and field.type == Type.STRING:
                    value = self.session.string_literal(value)
                parts += [value, following]
        return "".join(parts)
