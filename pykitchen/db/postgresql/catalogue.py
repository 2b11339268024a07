"""What PostgreSQL's catalogue says about the effects of writing to a table."""

import re

from pykitchen.db.catalogue import Catalogue, Insertion, Kind, Storage, named_in
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.table import Table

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
_COLUMNS = """
SELECT lower(a.attname), b.typname, format_type(b.oid, -1), greatest(a.atttypmod, t.typtypmod),
       coalesce(to_jsonb(c) ->> 'collisdeterministic', 'true'), NOT (a.attnotnull OR a.atthasdef OR t.typtype = 'd')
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

_CALLS = """
SELECT objid FROM pg_depend JOIN pg_proc p ON p.oid = refobjid
WHERE classid = '{}'::regclass AND refclassid = 'pg_proc'::regclass AND prolang NOT IN (12, 13)
"""
"""The defaults, checks or types that call a function which is not written in C."""
_INSERTION = f"""{_FAMILY},
fired (code) AS (
  SELECT prosrc FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
  WHERE tgrelid IN (TABLE family) AND tgtype & 4 > 0 AND NOT tgisinternal AND tgenabled <> 'D')
SELECT EXISTS (TABLE fired)
       OR EXISTS (SELECT FROM pg_class WHERE oid IN (TABLE family)
                  AND (relkind NOT IN ('r', 'p') OR relhasrules OR {{row_security}}))
       OR EXISTS (SELECT FROM pg_constraint WHERE (conrelid IN (TABLE family) OR contypid IN (t.oid, t.typbasetype))
                  AND oid IN ({_CALLS.format("pg_constraint")} AND objid = pg_constraint.oid)),
       EXISTS (SELECT FROM pg_constraint WHERE conrelid IN (TABLE family)
               AND confrelid IN (TABLE family UNION SELECT inhparent FROM pg_inherits WHERE inhrelid = conrelid)),
       EXISTS (SELECT FROM fired WHERE code ~* 'statement_timestamp'),
       lower(a.attname), coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault, ''), {{identity}},
       EXISTS ({_CALLS.format("pg_attrdef")} AND objid = d.oid)
       OR t.typdefault IS NOT NULL AND EXISTS ({_CALLS.format("pg_type")} AND objid = t.oid)
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped
"""


def for_version(sql: str, version: int) -> str:
    """A query that speaks of `{row_security}` and `{identity}`, which old servers lack."""
    return sql.format(
        row_security="relrowsecurity" if version >= 90500 else "false",
        identity="attidentity::text" if version >= 100000 else "''::text",
    )


class PostgreSQLReader(CatalogueReader):
    def catalogue(self, table: Table) -> Catalogue:
        """A trigger is taken to leave the table alone if its code names neither it nor anything that runs more code."""
        columns = self._ask(_COLUMNS, table.sql)
        storage = {name: _storage(*rest) for name, *rest, _ in columns}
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
            left_null={name for name, *_, stays_null in columns if stays_null == "t"},
        )

    def insertion(self, table: Table) -> Insertion:
        """Triggers and foreign keys wait for the end of the statement, and a function may not see its earlier rows."""
        rows = self._ask(for_version(_INSERTION, self.session.driver.server_version), table.sql, table.sql)
        runs_code = False
        reads_clock = False
        self_reference = False
        numbered = {}
        unwritten = set()
        written = set()
        for has_code, refers_to_itself, trigger_reads_clock, name, default, identity, default_calls in rows:
            runs_code |= has_code == "t"
            self_reference |= refers_to_itself == "t"
            reads_clock |= trigger_reads_clock == "t" or "statement_timestamp" in default
            if sequence := re.search(r"nextval\([^)]*", default):
                numbered[name] = sequence[0]
            elif identity:
                numbered[name] = table.sql
            if identity == "a":
                written.add(name)
            if default_calls == "t" or "statement_timestamp" in default:
                unwritten.add(name)
        merges = not (runs_code or self_reference)
        return Insertion(merges, runs_code, numbered, unwritten, written, reads_clock)


def _storage(name: str, cast: str, modifier: str, deterministic: str) -> Storage:
    """The modifier of a number or a text is 4 more than its size, and below 0 if it has none."""
    kind = _KINDS.get(name, Kind.OTHER) if deterministic == "true" else Kind.OTHER
    size = int(modifier)
    if name == "numeric":
        if size < 0:
            return Storage(kind, None, cast)
        scale = (size - 4) & 0x7FF
        return Storage(kind if scale <= 1000 else Kind.OTHER, scale, cast)
    if kind == Kind.MOMENT:
        return Storage(kind, 6 if size < 0 else size, cast)
    if kind == Kind.DECIMAL:
        return Storage(kind, 0, cast)
    return Storage(kind, size - 4 if size > 4 else None, cast)
