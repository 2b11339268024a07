"""Execute SQL script: once before any row moves, or once for each row."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pykitchen.api import (
    Batch,
    Column,
    ConnectionName,
    Effects,
    Field,
    Fields,
    KettleError,
    Output,
    Rejected,
    SqlText,
    Step,
    Tags,
    Type,
    tag,
)
from pykitchen.db.scripts import run_script
from pykitchen.db.session import Row
from pykitchen.db.sql_text import Piece
from pykitchen.toolkit.database.row_by_row import for_each


class Statistics(Tags):
    updated: str = tag("update_field", "Field for the rows updated.", inject="UPDATE_STATS_FIELD|UPDATE_STATS")
    inserted: str = tag("insert_field", "Field for the rows inserted.", inject="INSERT_STATS_FIELD|INSERT_STATS")
    deleted: str = tag("delete_field", "Field for the rows deleted.", inject="DELETE_STATS_FIELD|DELETE_STATS")
    read: str = tag("read_field", "Field for the rows read.", inject="READ_STATS_FIELD|READ_STATS")

    def columns(self, runs: Sequence[Counter[str]]) -> list[Column]:
        names = {"UPDATE": self.updated, "INSERT": self.inserted, "DELETE": self.deleted, "SELECT": self.read}
        return [Column.of(Field(n, Type.INTEGER, 10, 0), [run[word] for run in runs]) for word, n in names.items() if n]


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    sql: str = tag("sql", "The script.", inject="SQL")
    expand: bool = tag("replace_variables", "Replace variables in it.", inject="REPLACE_VARIABLES")
    single: bool = tag(
        "single_statement",
        "Do not split it at semicolons.",
        inject="EXECUTE_AS_SINGLE_STATEMENT|EXECUTE_AS_A_SINGLE_STATEMENT",
    )
    each_row: bool = tag("execute_each_row", "Run it for each row.", inject="EXECUTE_FOR_EACH_ROW")
    arguments: tuple[str, ...] = tag("arguments/argument/name", "The fields for its `?`.", inject="PARAMETER_NAME")
    bind: bool = tag("set_params", "Bind them, instead of pasting their text.", inject="BIND_PARAMETERS")
    quote: bool = tag("quoteString", "Put quotes around pasted Strings.", inject="QUOTE_STRINGS")
    statistics: Statistics = tag(".", "Fields for what it did.")


class ExecuteSql(Step[Settings]):
    error_code = "ExecSQL001"

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            statements=[SqlText(s.connection, s.sql, s.expand)],
            stays_because="" if s.each_row else "its SQL runs before any row moves",
            difference="A value that is put for '?' cannot leave its quotes",
        )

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
        if not len(batch):
            yield batch.add(*self.settings.statistics.columns([]))
            return
        s, arguments = self.settings, batch.select(self.settings.arguments)
        if s.bind:
            scripts = [(self.sql, row) for row in self.session.parameters(arguments)]
        else:
            scripts = [(sql, ()) for sql in map(self._paster(arguments.fields), arguments.text_rows())]
        runs, failures = for_each(
            self, self.session, scripts, lambda it: run_script(self.session, it[0], s.single, it[1])
        )
        yield batch.take(list(runs)).add(*s.statistics.columns(list(runs.values())))
        yield Rejected(batch, failures)

    def _paster(self, fields: Fields) -> Callable[[Row], str]:
        """Every `?` takes a value's text. Inside a string literal, the value cannot end that literal."""
        session, markers = self.session, self.sql.count("?")
        if markers > len(fields):
            raise KettleError(f"The SQL has {markers} ? marker(s), but {len(fields)} argument(s) are listed")
        first, *following = self.sql.split("?")
        places = [piece for piece in session.syntax.pieces(self.sql) for _ in range(piece.text.count("?"))]

        def writer(place: Piece, field: Field) -> Callable[[str], str]:
            opening = place.text[0]
            if (place.kind == "string" and opening != "$") or (opening == '"' and place.kind == "name"):
                return lambda value: session.inside_literal(value, opening)
            if place.kind == "comment":
                return lambda value: " ".join(value.replace("*/", "* /").replace("/*", "/ *").splitlines())
            return session.string_literal if self.settings.quote and field.type == Type.STRING else str

        writers = list(zip(map(writer, places, fields), following, strict=True))
        return lambda row: first + "".join([write(row[n] or "") + text for n, (write, text) in enumerate(writers)])
