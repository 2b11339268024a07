"""Keyed SQL for PostgreSQL: rows travel as one array a column."""

from collections.abc import Sequence
from typing import Any

import psycopg2.extensions

from pykitchen.db.dialects import postgresql_reads
from pykitchen.db.dialects.postgresql import PostgreSQL
from pykitchen.db.keyed.catalogue import Catalogue, Kind, Storage, named_in
from pykitchen.db.keyed.dialect import Answers
from pykitchen.db.keyed.joining import JoiningDialect, Source, with_numbers
from pykitchen.db.keyed.statements import Statement
from pykitchen.db.session import Row, filled, generated
from pykitchen.db.sql_values import enclosed
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field

_KINDS = {
    **dict.fromkeys(("text", "varchar"), Kind.EXACT_TEXT),
    **dict.fromkeys(("bpchar", "citext"), Kind.LOOSE_TEXT),
    **dict.fromkeys(("int2", "int4", "int8", "numeric"), Kind.DECIMAL),
    **dict.fromkeys(("timestamp", "timestamptz"), Kind.MOMENT),
    "date": Kind.DAY,
    "float8": Kind.DOUBLE,
    "bool": Kind.BOOLEAN,
    "bytea": Kind.BINARY,
    "uuid": Kind.UUID,
}
_IN_ARRAY = {"\\": "\\\\\\\\", '"': '\\\\"', "'": "''", "\0": "\\000"}
_GIVEN = "(SELECT * FROM unnest({arrays}) u({names}) LIMIT (SELECT NULL::int8)) given_rows"
"""The planner prices each index probe as a disk read, and would scan the table for each batch.

Under a limit that it cannot know, it reckons with a tenth of the rows.
"""

_COLUMNS = """
SELECT lower(a.attname), b.typname, format_type(b.oid, -1), greatest(a.atttypmod, t.typtypmod),
       coalesce(to_jsonb(c) ->> 'collisdeterministic', 'true')
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid) LEFT JOIN pg_collation c ON c.oid = a.attcollation
WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped
"""
_FAMILY = """
WITH RECURSIVE family (oid) AS (
  SELECT ?::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid)
"""
_TABLE = f"""{_FAMILY},
reached (oid) AS (
  SELECT conrelid FROM pg_constraint WHERE confrelid IN (TABLE family)
  AND confupdtype::text || confdeltype::text ~ '[cnd]'
  UNION SELECT conrelid FROM pg_constraint JOIN reached ON confrelid = reached.oid)
SELECT (SELECT bool_and(relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity)
        FROM pg_class WHERE oid IN (TABLE family))
       AND NOT EXISTS (TABLE reached
                       INTERSECT (TABLE family UNION SELECT tgrelid FROM pg_trigger WHERE NOT tgisinternal)),
       EXISTS (SELECT FROM pg_constraint WHERE conrelid IN (TABLE family) AND confrelid IN (TABLE family))
"""
_TRIGGERS = rf"""{_FAMILY}
SELECT CASE WHEN t.tgtype & 3 = 3 THEN p.prosrc ELSE '' END,
       l.lanname = 'plpgsql' AND NOT words && '{{execute,perform,call}}' AND p.prosrc !~* '\mnew\s*:?=|\minto\s+new\M'
       AND NOT EXISTS (SELECT FROM pg_proc WHERE proname::text = ANY (words) AND pronamespace <> 11)
       AND NOT EXISTS (SELECT FROM pg_class c WHERE (relhastriggers OR relhasrules OR c.oid IN (TABLE family))
                       AND (lower(relname) = ANY (words) OR relname ~ '\W' AND strpos(p.prosrc, relname) > 0))
FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid JOIN pg_language l ON l.oid = p.prolang,
     regexp_split_to_array(lower(p.prosrc), '\W+') words
WHERE t.tgrelid IN (TABLE family) AND NOT t.tgisinternal AND t.tgenabled <> 'D'
"""
_UNIQUE = f"""{_FAMILY}
SELECT i.indexrelid,
       CASE WHEN i.indpred IS NOT NULL OR i.indisexclusion OR to_jsonb(a) ->> 'attgenerated' <> '' THEN '*'
       ELSE coalesce(lower(a.attname), '*') END
FROM pg_index i CROSS JOIN generate_series(0, coalesce((to_jsonb(i) ->> 'indnkeyatts')::int, i.indnatts) - 1) n
LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[n]
WHERE i.indrelid IN (TABLE family) AND (i.indisunique OR i.indisexclusion)
"""


class PostgreSQLDialect(JoiningDialect):
    session: PostgreSQL
    update = "UPDATE {table} t SET {sets} FROM {source} WHERE {on}"
    delete = "DELETE FROM {table} t USING {source} WHERE {on}"
    views_named = """
        SELECT rtrim(pg_get_viewdef(oid), ';') FROM pg_class WHERE relkind = 'v' AND lower(relname) IN ({names})
        AND relnamespace <> (SELECT oid FROM pg_namespace WHERE nspname = 'information_schema')"""

    def _read_catalogue(self, table: Table) -> Catalogue:
        """A trigger is taken to leave the table alone if its code names neither it nor anything that runs more code."""
        storage = {name: _storage(*rest) for name, *rest in self._ask(_COLUMNS, table.sql)}
        isolated, self_reference = (flag == "t" for flag in self._ask(_TABLE, table.sql)[0])
        triggers = self._ask(_TRIGGERS, table.sql)
        unique: dict[str, set[str]] = {}
        for index, column in self._ask(_UNIQUE, table.sql):
            unique.setdefault(index, set()).add(column)
        return Catalogue(
            storage,
            isolated=isolated and all(contained == "t" for _, contained in triggers),
            triggers=bool(triggers) or not isolated,
            rewritten=named_in(" ".join(code for code, _ in triggers), storage),
            self_reference=self_reference,
            unique=list(unique.values()),
        )

    def inserts_in_turn(self, table: Table) -> bool:
        """Triggers and foreign keys wait for the end of the statement."""
        return self.catalogue(table).hides_order((), ())

    def _known_cells(self, sql: str, parameters: Row, fields: Sequence[Field], limit: int) -> Sequence[Sequence[Any]]:
        with self.session.using(), self.session.driver.cursor() as cursor:
            psycopg2.extensions.register_type(postgresql_reads.AS_TEXT, cursor)
            cursor.execute(filled(self.session.syntax, sql, parameters))
            return list(cursor.fetchmany(limit or cursor.rowcount))

    def _fetch(self, sql: str, fields: Sequence[Field]) -> Batch:
        with self.session.using():
            return Batch.concat(list(postgresql_reads.read_known(self.session, sql, fields)))

    def insert_numbered(self, statement: Statement, parameters: Row) -> int:
        keys = self._cells(f"{statement.sql} RETURNING {statement.table.columns[0].sql}", parameters)
        return generated(statement.table, [key for (key,) in keys], 1)[0]

    def source(
        self, table: Table, batch: Batch, columns: Sequence[TableColumn | None], assigned: int = 0
    ) -> Source | None:
        if not (storage := self.catalogue(table).storage):
            return None
        return self._arrays(batch, [storage[column.field.name.lower()].cast if column else "" for column in columns])

    def _arrays(self, batch: Batch, inferred: Sequence[str]) -> Source | None:
        """`inferred` are the types that the server gives to values without one."""
        references, casts, elements = [], [], []
        for n, (column, fallback) in enumerate(zip(map(self.session.storable, batch.columns), inferred, strict=True)):
            cast = self.session.literals(Column(column.field, column.values.clear(1))).item().removeprefix("NULL")
            if not cast and not fallback:
                return None
            references.append(f"given_rows.c{n}" if cast else f"given_rows.c{n}::{fallback}")
            casts.append(cast or "::text")
            kind = column.field.type
            quote = "" if kind.is_numeric else '"'
            escapes = {} if kind.is_numeric or kind.is_temporal else _IN_ARRAY
            elements.append(enclosed(self.session.texts(column), quote, quote, escapes))

        def sql(rows: range) -> list[str]:
            contents = (texts[rows.start : rows.stop].str.join(",").item() for texts in elements)
            arrays = ", ".join(f"E'{{{content}}}'{cast}[]" for content, cast in zip(contents, casts, strict=True))
            return [_GIVEN.format(arrays=arrays, names=", ".join(f"c{n}" for n in range(len(casts))))]

        return Source(references, sql)

    def answers(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, columns: Sequence[TableColumn] = ()
    ) -> Answers | None:
        inferred = [column.type for column in columns] or [""] * len(given.fields)
        source = self._arrays(with_numbers(given), [*(name and self.session.delimited(name) for name in inferred), ""])
        if source is None:
            return self._united(self.limited(sql, limit), given, fields)
        *references, number = source.references
        query = filled(self.session.syntax, sql, tuple(references))
        each = f"SELECT * FROM (\n{query}\n) q LIMIT {limit or 'ALL'} OFFSET 0"
        (keys,) = source.sql(range(len(given)))
        return Answers.numbered(fields, self.session.fetch(f"SELECT {number}, q.* FROM {keys}, LATERAL ({each}) q"))


def _storage(name: str, cast: str, modifier: str, deterministic: str) -> Storage:
    kind, size = _KINDS.get(name, Kind.OTHER) if deterministic == "true" else Kind.OTHER, int(modifier)
    if name == "numeric":
        scale = (size - 4) & 0x7FF
        return Storage(kind, None, cast) if size < 0 else Storage(kind if scale <= 1000 else Kind.OTHER, scale, cast)
    if kind == Kind.MOMENT:
        return Storage(kind, 6 if size < 0 else size, cast)
    return Storage(kind, 0 if kind == Kind.DECIMAL else size - 4 if size > 4 else None, cast)
