"""What MySQL's catalogue says about the effects of writing to a table."""

import re

from pykitchen.db.catalogue import Catalogue, Insertion, Kind, Storage, named_in
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.errors import DatabaseError
from pykitchen.db.mysql import driver, login
from pykitchen.db.sql_text import filled
from pykitchen.db.table import Table

_KINDS = {
    **dict.fromkeys(("char", "varchar", "tinytext", "text", "mediumtext", "longtext"), Kind.TEXT),
    **dict.fromkeys(("tinyint", "smallint", "mediumint", "int", "bigint", "decimal"), Kind.DECIMAL),
    **dict.fromkeys(("varbinary", "tinyblob", "blob", "mediumblob", "longblob"), Kind.BINARY),
    "datetime": Kind.MOMENT,
    "timestamp": Kind.MOMENT,
    "date": Kind.DAY,
    "double": Kind.DOUBLE,
}
_THE_TABLE = "table_schema = coalesce(nullif(?, ''), database()) AND table_name = ?"
_COLUMNS = f"""
SELECT lower(column_name), data_type, coalesce(character_maximum_length, numeric_scale, datetime_precision),
       extra LIKE '%auto_increment%' OR data_type = 'timestamp' AND is_nullable = 'NO', extra LIKE '%L GENERATED%'
       OR extra LIKE '%D GENERATED%' OR extra LIKE '%on update%',
       CASE WHEN character_set_name <> 'utf8mb4' THEN collation_name ELSE '' END,
       is_nullable = 'YES' AND extra = ''
       AND (column_default IS NULL OR column_default = 'NULL' AND version() LIKE '%MariaDB%')
FROM information_schema.columns WHERE {_THE_TABLE}
"""
_TABLE = f"SELECT table_type <> 'VIEW' FROM information_schema.tables WHERE {_THE_TABLE}"
_ITS_TRIGGERS = "event_object_schema = coalesce(nullif(?, ''), database()) AND event_object_table = ?"
_TRIGGERS = f"SELECT action_timing, action_statement FROM information_schema.triggers WHERE {_ITS_TRIGGERS}"
_SELF_REFERENCES = f"""
SELECT 1 FROM information_schema.key_column_usage WHERE {_THE_TABLE} AND referenced_table_name = table_name
"""
_CHARACTER_BYTES = f"""
SELECT maxlen FROM information_schema.columns JOIN information_schema.character_sets USING (character_set_name)
WHERE {_THE_TABLE} AND column_name = ?
"""
_UNIQUE = f"""
SELECT index_name, CASE WHEN sub_part IS NULL THEN lower(column_name) END FROM information_schema.statistics
WHERE {_THE_TABLE} AND non_unique = 0
"""

_WITHOUT_UNDO = f"""
SELECT 1 FROM information_schema.tables JOIN information_schema.engines USING (engine)
WHERE {_THE_TABLE} AND transactions <> 'YES'
"""
_INSERTION = f"""
SELECT database(), @@sql_mode, count(*) FROM information_schema.triggers
WHERE {_ITS_TRIGGERS} AND event_manipulation = 'INSERT'
"""
_FINE_CLOCK = re.compile(r"(CURRENT_TIMESTAMP|NOW|CURTIME)\([1-6]")


class MySQLReader(CatalogueReader):
    def catalogue(self, table: Table) -> Catalogue:
        """A trigger cannot write to its own table, only to the row at hand."""
        names = self._names(table)
        columns = self._ask(_COLUMNS, *names)
        if not columns or not any(int(is_table) for (is_table,) in self._ask(_TABLE, *names)):
            return Catalogue()
        zone = login.wall_clock_zone(self.session.connection)
        storage = {name: _storage(zone, *rest) for name, *rest, _ in columns}
        computed = {name for name, *_, is_computed, _, _ in columns if int(is_computed)}
        unique: dict[str, set[str]] = {}
        for index, column in self._ask(_UNIQUE, *names):
            unique.setdefault(index, set()).add(column if column and column not in computed else "*")
        triggers = self._ask(_TRIGGERS, *names)
        self_reference = bool(self._ask(_SELF_REFERENCES, *names))
        before = [code for timing, code in triggers if timing == "BEFORE"]
        is_strict = "STRICT_" in self._ask("SELECT @@sql_mode")[0][0]  # or else it cuts and clamps what does not fit
        changed = named_in(" ".join(before), storage) if is_strict and all(before) else set(storage)
        return Catalogue(
            storage,
            isolated=not self_reference,
            triggers=bool(triggers) or not self._sees_triggers(*names),
            rewritten=computed | changed,
            self_reference=self_reference,
            unique=list(unique.values()),
            transactional=not self._ask(_WITHOUT_UNDO, *names),
            left_null={name for name, *_, stays_null in columns if int(stays_null)},
        )

    def insertion(self, table: Table) -> Insertion:
        """Only where it can undo does the server refuse in any row what it refuses in the first.

        Triggers fire row by row within a statement too, so one that is hidden only forbids sending a row again.
        """
        schema, name = self._names(table)
        definition = self._texts(2, f"SHOW CREATE TABLE {table.sql}")[0][1]
        database, mode, triggers = self._texts(3, _INSERTION, schema, name)[0]
        if "NO_FIELD_OPTIONS" in mode or not self._can_undo(definition, schema, name):
            return Insertion()
        numbered, unwritten = self._defaults(table, definition)
        has_triggers = int(triggers) > 0
        return Insertion(
            merges=not has_triggers,
            runs_code=has_triggers or not self._sees_triggers(schema or database, name),
            numbered=numbered,
            unwritten=unwritten,
            bends_nulls=() if "STRICT_" in mode else self._not_null(definition),
        )

    def _not_null(self, definition: str) -> set[str]:
        """The columns that can neither hold a null nor put a key in its place."""
        columns = set()
        for line in self.session.syntax.split(definition, "\n")[1:]:
            code = self.session.syntax.code(line)
            if "NOT NULL" in code and not re.search(r"\bAUTO_INCREMENT\b", code):
                columns.add(_column_of(line))
        return columns

    def _texts(self, width: int, sql: str, *texts: str) -> list[list[str]]:
        """A quicker `_ask`, with blanks for nulls. A binary default in a definition may be no UTF-8."""
        query = filled(self.session.syntax, sql, tuple(map(self.session.string_literal, texts)))
        with self.session.using():
            rows = driver.bare_rows(self.session.driver, query, width)
        return [[(cell or b"").decode(errors="replace") for cell in row] for row in rows]

    def _can_undo(self, definition: str, schema: str, name: str) -> bool:
        """Whether it is a table, and of an engine with transactions."""
        code = self.session.syntax.code(definition)
        if ") ENGINE=INNODB" in code:
            return True
        return code.startswith("CREATE TABLE") and not self._ask(_WITHOUT_UNDO, schema, name)

    def _defaults(self, table: Table, definition: str) -> tuple[dict[str, str], set[str]]:
        """`numbered` and `unwritten`. The definition takes the server a tenth of the time of its information schema."""
        numbered = {}
        unwritten = set()
        if not re.search(r"(?i)auto_increment|nextval|(current_timestamp|now|curtime)\(", definition):
            return {}, set()
        for line in self.session.syntax.split(definition, "\n")[1:]:
            code = self.session.syntax.code(line).partition(" ON UPDATE ")[0]
            if re.search(r"\bAUTO_INCREMENT\b(?!=)", code):
                numbered[_column_of(line)] = table.sql
            elif "NEXTVAL(" in code:
                numbered[_column_of(line)] = line.lower().rpartition("nextval(")[2].partition(")")[0]
            if _FINE_CLOCK.search(code):
                unwritten.add(_column_of(line))
        return numbered, unwritten

    def character_bytes(self, schema: str, table: str, column: str) -> int | None:
        """Those of the widest character that the column can hold."""
        widths = self._ask(_CHARACTER_BYTES, schema, table, column)
        return int(widths[0][0]) if widths else None

    def _sees_triggers(self, schema: str, name: str) -> bool:
        """The catalogue hides them from a user without the TRIGGER privilege."""
        schema = schema or self._ask("SELECT database()")[0][0]
        scopes = "|".join(map(re.escape, ("*.*", f"`{schema}`.*", f"`{schema}`.`{name}`")))
        granted = re.compile(rf"GRANT [A-Z_, ]*\b(ALL PRIVILEGES|TRIGGER)\b[A-Z_, ]* ON ({scopes}) TO")
        try:
            grants = self._texts(1, "SHOW GRANTS")
        except DatabaseError:  # as on a server without grant tables
            return False
        return any(granted.match(grant.replace("\\_", "_")) for (grant,) in grants)


def _column_of(line: str) -> str:
    """The name with which a line of a table's definition starts, in lower case."""
    if quoted := re.match(r"""(?s)\s*([`"])(.+?)\1 """, line):
        return quoted[2].replace(quoted[1] * 2, quoted[1]).lower()
    return line.split()[0].lower()


def _storage(zone: str, name: str, size: str | None, generated: str, _: str, collation: str) -> Storage:
    kind = Kind.OTHER if name == "double" and size else _KINDS.get(name, Kind.OTHER)
    return Storage(kind, None if size is None else int(size), collation, bool(int(generated)), zone)
