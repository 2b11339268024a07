"""MySQL bulk loader. The rows go as many-row statements, which need neither a named pipe nor `local_infile`."""

import polars as pl

from pykitchen.api import Column, Effects, Field, KettleError, TableName, Type, tag
from pykitchen.db.errors import DatabaseError
from pykitchen.db.mysql.session import MySQL
from pykitchen.db.mysql.values import double_literals
from pykitchen.db.row_texts import RowTexts, side_by_side
from pykitchen.db.session import insert_into
from pykitchen.db.writes import Send
from pykitchen.toolkit.database.bulk_loader import BulkLoader, LoaderSettings, Mapping

_MASKS = {"DATE": "yyyy-MM-dd", "TIMESTAMP": "yyyy-MM-dd HH:mm:ss"}
_DAMAGE = {
    *(1264, 1265, 1292, 1366, 1406),  # a value is out of range, cut or unreadable
    *(1452, 1526, 3819, 4025),  # a row is dropped for a foreign key, a partition or a check
}
_MOST_WARNINGS = 65_535
_CHECKED_ROWS = 5000
"""To a statement, so that the list of its warnings has room for several about each row."""


class FormatMapping(Mapping):
    format: str = tag("field_format_ok", "`DATE` or `TIMESTAMP` cuts a date to that.", inject="FIELD_FORMAT")


class Settings(LoaderSettings):
    mappings: tuple[FormatMapping, ...] = tag("mapping", "The columns to load.")
    replace: bool = tag("replace", "A row replaces one with the same key.", inject="USE_REPLACE_CLAUSE")
    ignore: bool = tag("ignore", "Pass over rows whose key exists.", inject="USE_IGNORE_CLAUSE")
    local: bool = tag("local", "The same, but a value that does not fit is an error.", inject="LOCAL_FILE")
    commit: int = tag("bulk_size", "Rows to a commit; blank for all.", variables=True, inject="BULK_SIZE")
    no_effect = ("fifo_file_name", "encoding", "enclosure", "delimiter", "escape_char")

    @property
    def verb(self) -> str:
        if self.replace:
            return "REPLACE"
        return "INSERT IGNORE" if self.ignore or self.local else "INSERT"


class MySQLBulkLoader(BulkLoader[Settings]):
    needs_own_driver = True
    ignored_injection_keys = ("DELIMITER", "ENCLOSURE", "ENCODING", "ESCAPE_CHAR", "FIFO_FILE")

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        return Effects(writes_tables=[table], requires={table: [each.column for each in settings.mappings]})

    def start(self) -> None:
        self.open(self.settings.commit)

    def prepare(self, columns: list[Column]) -> Send:
        settings = self.settings
        session = self.session
        if not isinstance(session, MySQL):
            raise KettleError(f"The connection [{settings.connection}] does not lead to MySQL without JDBC")
        head = settings.verb + insert_into(self.table, self.columns).removeprefix("INSERT")
        tuples = side_by_side(
            [_literals(session, column) for column in map(self._value, columns, self.mapped)], ",", "(", ")"
        )
        if settings.local and not (settings.ignore or settings.replace):
            return _without_damage(session, head, tuples)
        return session.writes(head, tuples)

    def _value(self, column: Column, mapping: FormatMapping) -> Column:
        """Unlike Table output, it keeps an empty string apart from null."""
        kind = column.field.type
        column = column.settled()
        if kind.is_temporal and mapping.format.upper() in _MASKS:
            column = column.but(mask=_MASKS[mapping.format.upper()])
        elif kind != Type.STRING:
            return self.session.storable(column)
        return Column(Field(column.field.name), column.texts())


def _literals(session: MySQL, column: Column) -> pl.Series:
    """Kettle's loader sends a Number as text, however the driver would bind it."""
    return double_literals(column) if column.field.type == Type.NUMBER else session.literals(column)


def _without_damage(session: MySQL, head: str, tuples: pl.Series) -> Send:
    """LOCAL implies IGNORE, under which the server also cuts, clamps or drops what does not fit, with a warning."""
    texts = RowTexts.joined(tuples, ",")

    def send(rows: range) -> None:
        session.execute_text(f"SET max_error_count = {_MOST_WARNINGS}")
        for values in texts.parts(rows, session.statement_bytes, _CHECKED_ROWS):
            session.execute_text(head + values.decode())
            for level, code, message in session.warnings():
                if level != "Note" and int(code) in _DAMAGE:
                    raise DatabaseError(f"{message}. To load what fits all the same, turn on the step's IGNORE clause")

    return send
