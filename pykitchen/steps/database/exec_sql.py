"""Execute SQL script: once before any row moves, or once for each row.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> script = step("ExecSQL", connection="db", sql="update city set name = 'Bonn'", update_field="updated")
>>> show(script, connections=[db.connection()])
updated
1
"""

from collections import Counter
from collections.abc import Callable, Iterator

from pykitchen.api import (
    Batch,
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
from pykitchen.db.scripts import run_script, run_scripts
from pykitchen.db.session import Row, Session
from pykitchen.db.sql_text import Piece
from pykitchen.toolkit.database.row_by_row import gathered
from pykitchen.toolkit.database.statistics import Statistics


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
    arguments: tuple[str, ...] = tag(
        "arguments/argument/name", "The fields for its `?`.", inject="PARAMETER_NAME", code="arg_name"
    )
    bind: bool = tag("set_params", "Bind them, instead of pasting their text.", inject="BIND_PARAMETERS")
    quote: bool = tag("quoteString", "Put quotes around pasted Strings.", inject="QUOTE_STRINGS")
    statistics: Statistics = tag(".", "Fields for what it did.")


class ExecuteSql(Step[Settings]):
    error_code = "ExecSQL001"

    session: Session
    sql: str
    touched: Counter[str]
    """By the script that has run once."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            statements=[SqlText(settings.connection, settings.sql, settings.expand)],
            stays_because="" if settings.each_row else "its SQL runs before any row moves",
            difference="A value that is put for '?' cannot leave its quotes",
        )

    def start(self) -> None:
        settings = self.settings
        self.session = self.connect(settings.connection)
        self.sql = self.variables.expand(settings.sql) if settings.expand else settings.sql
        if not settings.each_row:
            self.touched = run_script(self.session, self.sql, settings.single)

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
        settings = self.settings
        arguments = batch.select(self.settings.arguments)
        if settings.bind:
            scripts = [(self.sql, row) for row in self.session.parameters(arguments)]
        else:
            scripts = [(sql, ()) for sql in map(self._paster(arguments.fields), arguments.text_rows())]
        runs, failures = gathered(self, run_scripts(self.session, scripts, settings.single, self.copy.has_error_hop))
        yield batch.take(list(runs)).add(*settings.statistics.columns(list(runs.values())))
        yield Rejected(batch, failures)

    def _paster(self, fields: Fields) -> Callable[[Row], str]:
        """Every `?` takes a value's text."""
        markers = self.sql.count("?")
        if markers > len(fields):
            raise KettleError(f"The SQL has {markers} ? marker(s), but {len(fields)} argument(s) are listed")
        first, *following = self.sql.split("?")
        places = [piece for piece in self.session.syntax.pieces(self.sql) for _ in range(piece.text.count("?"))]
        writers = list(map(self._writer, places, fields))

        def paste(row: Row) -> str:
            parts = [write(value or "") + text for write, value, text in zip(writers, row, following, strict=False)]
            return first + "".join(parts)

        return paste

    def _writer(self, place: Piece, field: Field) -> Callable[[str], str]:
        """Inside a string literal or a comment, the value cannot end that."""
        opening = place.text[0]
        if (place.kind == "string" and opening != "$") or (opening == '"' and place.kind == "name"):
            return lambda value: self.session.inside_literal(value, opening)
        if place.kind == "comment":
            return lambda value: " ".join(value.replace("*/", "* /").replace("/*", "/ *").splitlines())
        return self.session.string_literal if self.settings.quote and field.type == Type.STRING else str
