"""PostgreSQL bulk loader: one COPY transaction, in which the server reads each value from its text."""

import polars as pl

from pykitchen.api import EMPTIES_TABLE, Batch, Column, Effects, Failure, Field, KettleError, TableName, Type, tag
from pykitchen.db.errors import DatabaseError
from pykitchen.db.postgresql import copy
from pykitchen.db.postgresql.session import PostgreSQL
from pykitchen.db.row_texts import RowTexts, tabbed_lines
from pykitchen.db.writes import Send
from pykitchen.rows.spool import Spool
from pykitchen.toolkit.database.bulk_loader import BulkLoader, LoaderSettings, Mapping

_MASKS = {"DATE": "yyyy-MM-dd", "DATETIME": "yyyy-MM-dd HH:mm:ss.SSS"}


class DateMapping(Mapping, inject={"column": "FIELDNAME", "field": "STREAMNAME"}):
    date_mask: str = tag("date_mask", "`DATE` or `DATETIME`; otherwise a date has its own mask.", inject="DATEMASK")


class Settings(LoaderSettings, inject={"schema": "SCHEMA", "table": "TABLE"}):
    mappings: tuple[DateMapping, ...] = tag("mapping", "The columns to load.")
    action: str = tag(
        "load_action", "`TRUNCATE` empties the table at the first row.", variables=True, inject="LOADACTION"
    )
    database: str = tag("dbname_override", "Another database of the server.", variables=True, inject="DBNAMEOVERRIDE")
    no_effect = ("enclosure", "delimiter", "stop_on_error", "PsqlPath")


class PostgreSQLBulkLoader(BulkLoader[Settings]):
    needs_own_driver = True
    injection_replaces_lists = True
    ignored_injection_keys = ("DELIMITER", "ENCLOSURE", "STOPONERROR")
    session: PostgreSQL
    held: Spool
    """The rows, if they have to go as one statement."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        empties = settings.action.lower() == "truncate"
        table = TableName(settings.connection, settings.schema, settings.table)
        return Effects(
            writes_tables=[table],
            requires={} if settings.database else {table: [each.column for each in settings.mappings]},
            idempotent=empties,
            stays_because=EMPTIES_TABLE if empties else "",
        )

    def start(self) -> None:
        self.open(database=self.settings.database)
        if not isinstance(self.session, PostgreSQL):
            raise KettleError(f"The connection [{self.settings.connection}] does not lead to PostgreSQL without JDBC")
        self.held = self.resources.enter_context(Spool())

    def load(self, batch: Batch) -> list[Failure]:
        """Kettle's load is one statement. Where a trigger or a key to the table itself would tell, so is ours."""
        facts = self.session.insertion(self.table)
        if facts.merges and not facts.unwritten:
            return super().load(batch)
        self.begin_once()
        texts = map(_texts, batch.select(self.positions).columns, self.mapped)
        self.held.append(Batch.of(Column(Field(f"c{n}"), each.cast(pl.String)) for n, each in enumerate(texts)))
        return []

    def finish(self) -> tuple[()]:
        if len(self.held):
            try:
                copy.copy(self.session, self.table, self.columns, map(_lines, self.held.drain()))
            except DatabaseError as error:
                if error.suspect is None:
                    raise
                raise KettleError(f"Row {error.suspect + 1}: {error}") from None
        return super().finish()

    def before_first_row(self) -> None:
        if self.settings.action.lower() == "truncate":
            self.session.truncate(self.table)
            self.session.commit()  # as in Kettle; other steps that read the table would wait for its lock

    def prepare(self, columns: list[Column]) -> Send:
        texts = list(map(_texts, columns, self.mapped))
        return copy.copies(self.session, self.table, self.columns, _tabbed(texts))


def _tabbed(texts: list[pl.Series]) -> RowTexts:
    """Under its own mask, a date may hold any sign."""
    return tabbed_lines(texts, [Type.STRING if each.dtype == pl.String else Type.INTEGER for each in texts])


def _lines(texts: Batch) -> bytes:
    return _tabbed(texts.frame.get_columns())[range(len(texts))]


def _texts(column: Column, mapping: DateMapping) -> pl.Series:
    """Unlike Table output, it keeps an empty string apart from null."""
    kind = column.field.type
    if kind.is_temporal and mapping.date_mask in _MASKS:
        return Column(Field(column.field.name, Type.DATE, mask=_MASKS[mapping.date_mask]), column.to(Type.DATE)).texts()
    if kind == Type.STRING or kind.is_temporal:
        return column.texts()
    if kind == Type.BINARY:
        return "\\x" + column.values.bin.encode("hex")
    if kind == Type.NUMBER:
        return column.java_texts()
    return column.to(Type.INTEGER) if kind == Type.BOOLEAN else column.values
