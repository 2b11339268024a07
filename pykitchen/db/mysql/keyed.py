"""Keyed SQL for MySQL and MariaDB: rows travel as a UNION that takes its keys' types and collations from the table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import polars as pl
from pymysql.constants import FIELD_TYPE

from pykitchen.db.cached import cached_property
from pykitchen.db.catalogue import Kind, Storage
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.cells import converted
from pykitchen.db.keyed.dialect import Answers
from pykitchen.db.keyed.fidelity import TEXTS, kept
from pykitchen.db.keyed.joining import JoiningDialect, Source, with_numbers
from pykitchen.db.mysql import binary, driver, login
from pykitchen.db.mysql.session import MySQL
from pykitchen.db.row_texts import side_by_side
from pykitchen.db.session import Row, Session
from pykitchen.db.sql_text import filled
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.text import astral_counts

UNITED_ROWS = 500
"""MySQL parses a long UNION slowly, and old versions run out of stack."""
TWINS_BYTES = 3 << 20
"""Below the smallest default of max_allowed_packet."""
UTF8MB4_BYTES = 4

_LONG_TEXTS = (FIELD_TYPE.TINY_BLOB, FIELD_TYPE.BLOB, FIELD_TYPE.MEDIUM_BLOB, FIELD_TYPE.LONG_BLOB)
_COMPARES_ALIKE = {
    **dict.fromkeys((Type.INTEGER, Type.NUMBER, Type.BIGNUMBER, Type.BOOLEAN), (Kind.DECIMAL, Kind.DOUBLE)),
    **dict.fromkeys((Type.DATE, Type.TIMESTAMP), (Kind.DAY, Kind.MOMENT)),
    Type.STRING: TEXTS,
    Type.BINARY: (Kind.BINARY,),
}
_WHOLE_NUMBER = r"^(0|-?[1-9][0-9]{0,14})$"


class MySQLDialect(JoiningDialect):
    session: MySQL
    has_sequences = False
    numbered_unknown_key = 1
    numbered_unknown_row = 1
    views_named = "SELECT view_definition FROM information_schema.views WHERE lower(table_name) IN ({names})"
    # With the keys first, it locks only the rows that single statements would.
    update = "UPDATE {source} STRAIGHT_JOIN {table} t ON {on} SET {sets}"
    delete = "DELETE t FROM {source} STRAIGHT_JOIN {table} t ON {on}"
    assigned = "t."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.zone = login.wall_clock_zone(session.connection)

    @property
    def _script(self) -> str | None:
        return "BEGIN NOT ATOMIC {}; END" if self._mariadb >= (10, 2) else None

    @cached_property
    def _mariadb(self) -> tuple[int, ...]:
        """Its version; empty for MySQL."""
        found = re.match(r"(\d+)\.(\d+).*MariaDB", self._cells("SELECT version()", ())[0][0])
        return tuple(map(int, found.groups())) if found else ()

    def source(
        self, table: Table, batch: Batch, columns: Sequence[TableColumn | None], assigned: int = 0
    ) -> Source | None:
        catalogue = self.catalogue(table)
        literals = []
        head = []
        for place, (given, column) in enumerate(zip(batch.columns, columns, strict=True)):
            values = self.session.storable(given)
            model = "NULL"
            if column and place >= assigned:
                texts = self._keys(values, catalogue.storage_of(column)) if catalogue.storage else None
                model = column.sql
            elif column and not _survives_union(values, column):
                texts = None
            else:
                texts = self.session.literals(values)
            if texts is None:
                return None
            literals.append(texts)
            head.append(f"{model} AS c{place}")
        tuples = side_by_side(literals, ",", "(", ")")
        first = f"SELECT {', '.join(head)} FROM {table.sql} WHERE 1 = 0"

        def sql(rows: range) -> Iterator[str]:
            return (f"({first} UNION ALL {rest}) k" for rest in self._listed(tuples[rows.start : rows.stop]))

        return Source([f"k.c{n}" for n in range(len(head))], sql)

    def _keys(self, values: Column, storage: Storage) -> pl.Series | None:
        """Literals that compare with the column in a UNION as they do alone."""
        if values.field.type == Type.STRING and storage.kind == Kind.DECIMAL:
            values = _as_integers(values)
        if storage.kind not in _COMPARES_ALIKE.get(values.field.type, ()):
            return None
        if values.field.type.is_temporal and not kept(values, storage).all():
            return "TIMESTAMP(" + self.session.literals(values) + ")"  # MySQL 8 would cut a text to the column's type
        if values.field.type != Type.STRING or not storage.cast:
            return self.session.literals(values)
        charset = storage.cast.partition("_")[0]
        recoded = "CONVERT(" + self.session.literals(values) + f" USING {charset}) COLLATE {storage.cast}"
        return recoded if _fits(values.values, charset) else None

    def _listed(self, tuples: pl.Series) -> Iterator[str]:
        if self._mariadb >= (10, 3):
            yield from ("VALUES " + values for values in self.session.joined(tuples))
            return
        selects = "SELECT " + tuples.str.slice(1).str.strip_suffix(")")
        for start in range(0, len(selects), UNITED_ROWS):
            yield from self.session.joined(selects[start : start + UNITED_ROWS], " UNION ALL ")

    def twins(self, table: Table, column: TableColumn, texts: pl.Series) -> pl.Series | None:
        """The server groups the texts under the column's collation."""
        distinct = texts.drop_nulls().unique()
        source = self.source(table, with_numbers(Batch.of([Column(Field("key"), distinct)])), [column, None])
        parts = list(source.sql(range(len(distinct)))) if source else []
        if not parts or sum(len(part.encode()) for part in parts) > TWINS_BYTES:
            return None
        keys = " UNION ALL ".join(f"SELECT * FROM {part}" for part in parts)
        sql = f"SELECT count(*), group_concat(c1) FROM ({keys}) k GROUP BY c0 HAVING count(*) > 1"
        try:
            groups = [(int(count), _text(numbers).split(",")) for count, numbers in self._cells(sql, ())]
        except DatabaseError:
            return None
        if any(count != len(numbers) or len(",".join(numbers)) >= 1000 for count, numbers in groups):
            return None  # cut at group_concat_max_len
        spellings = distinct.to_list() if groups else []
        first = {spellings[int(n)]: spellings[int(numbers[0])] for _, numbers in groups for n in numbers}
        return texts.replace(first) if first else texts

    def _known_cells(self, sql: str, parameters: Row, fields: Sequence[Field], limit: int) -> Sequence[Sequence[Any]]:
        """PyMySQL would spend longer on the columns' descriptions than the server does on the query."""
        if self.session.reads_binary:
            return super()._known_cells(sql, parameters, fields, limit)
        query = filled(self.session.syntax, sql, parameters)
        with self.session.using():
            rows = driver.bare_rows(self.session.driver, query, len(fields))
        readers = [bytes if field.type == Type.BINARY else bytes.decode for field in fields]
        return [converted(row, readers) for row in rows[: limit or None]]

    def described(self, sql: str, parameters: Row, fields: Sequence[Field]) -> Sequence[Field]:
        """Texts keep their lengths, which the server tells when it prepares the query, or else with its result."""
        packets = self.session.last_columns
        if binary.is_used(self.session.connection, with_parameters=True):
            with suppress(DatabaseError), self.session.using():  # not every statement can be prepared
                packets = binary.announced_columns(self.session.driver, sql) or packets
        if len(packets) != len(fields):
            return fields
        return [
            field.but(length=self._characters(packet)) if field.type == Type.STRING else field
            for field, packet in zip(fields, packets, strict=True)
        ]

    def _characters(self, packet: Any) -> int:
        """A TEXT column's size is in bytes, which Connector/J divides by those of its widest character."""
        length = int(packet.length) // UTF8MB4_BYTES
        if packet.type_code not in _LONG_TEXTS:
            return length
        width = self.session.reader().character_bytes(packet.db.decode(), packet.org_table, packet.org_name)
        return length // (width or UTF8MB4_BYTES)

    def fields_of(self, table: Table, columns: Sequence[TableColumn]) -> Sequence[Field]:
        with self.session.lock:
            if columns:
                self._cells(f"SELECT {', '.join(column.sql for column in columns)} FROM {table.sql} LIMIT 0", ())
            return super().fields_of(table, columns)

    def answers(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, columns: Sequence[TableColumn] = ()
    ) -> Answers | None:
        """Without a LIMIT the server would drop the ORDER BY of a derived table."""
        if not limit and "ORDER" in self.code(sql):
            limit = 2**62
        sql = self.limited(sql, limit)
        if "ORDER" in self.code(sql) and not re.search(r"\bLIMIT\s[^()]*$", self.code(sql)):
            return None
        return self._united(sql, given, fields)


def _survives_union(values: Column, target: TableColumn) -> bool:
    """A UNION gives all decimals one scale, which shows in text, or makes them doubles, whose halves round to even."""
    if values.field.type not in (Type.NUMBER, Type.BIGNUMBER):
        return True
    if values.field.type == Type.NUMBER and target.field.type in (Type.INTEGER, Type.BOOLEAN):
        return not (values.values.abs() % 1 == 0.5).any()
    return target.field.type.is_numeric


def _as_integers(texts: Column) -> Column:
    if not texts.values.str.contains(_WHOLE_NUMBER).all():
        return texts
    return Column(Field(texts.field.name, Type.INTEGER), texts.values.cast(pl.Int64))


def _fits(texts: pl.Series, charset: str) -> bool:
    if charset in ("utf8", "utf8mb3"):
        return not astral_counts(texts).sum()
    try:
        texts.str.join().item().encode({"latin1": "cp1252", "gbk": "gbk", "gb2312": "gb2312"}.get(charset, "ascii"))
    except UnicodeEncodeError:
        return False
    return True


def _text(cell: Any) -> str:
    return cell.decode() if isinstance(cell, bytes) else str(cell)
