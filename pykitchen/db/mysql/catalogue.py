"""What MySQL's catalogue says about the effects of writing to a table."""

import re

from pykitchen.db.catalogue import Catalogue, Insertion, Kind, Storage, named_in
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.errors import DatabaseError
from pykitchen.db.mysql import login as mysql_login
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
       CASE WHEN character_set_name <> 'utf8mb4' THEN collation_name ELSE '' END
FROM information_schema.columns WHERE {_THE_TABLE}
"""
_TABLE = f"SELECT table_type <> 'VIEW' FROM information_schema.tables WHERE {_THE_TABLE}"
_TRIGGERS = """
SELECT action_timing, action_statement FROM information_schema.triggers
WHERE event_object_schema = coalesce(nullif(?, ''), database()) AND event_object_table = ?
"""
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

_INSERTION = f"""
SELECT database(), @@sql_mode, ({_TABLE}), EXISTS ({_TRIGGERS} AND event_manipulation = 'INSERT'), lower(column_name),
       CASE WHEN extra LIKE '%auto_increment%' THEN '' WHEN column_default LIKE '%nextval(%' THEN column_default END,
       coalesce(lower(column_default) REGEXP '(current_timestamp|now|curtime)[(][1-6]', 0)
FROM information_schema.columns WHERE {_THE_TABLE}
"""


class MySQLReader(CatalogueReader):
    def catalogue(self, table: Table) -> Catalogue:
        """A trigger cannot write to its own table, only to the row at hand."""
        names = self._names(table)
        columns = self._ask(_COLUMNS, *names)
        if not columns or not any(int(is_table) for (is_table,) in self._ask(_TABLE, *names)):
            return Catalogue()
        zone = mysql_login.wall_clock_zone(self.session.connection)
        storage = {name: _storage(zone, *rest) for name, *rest in columns}
        computed = {name for name, *_, is_computed, _ in columns if int(is_computed)}
        unique: dict[str, set[str]] = {}
        for index, column in self._ask(_UNIQUE, *names):
            unique.setdefault(index, set()).add(column if column and column not in computed else "*")
        triggers, self_reference = self._ask(_TRIGGERS, *names), bool(self._ask(_SELF_REFERENCES, *names))
        before = [code for timing, code in triggers if timing == "BEFORE"]
        return Catalogue(
            storage,
            isolated=not self_reference,
            triggers=bool(triggers) or not self._sees_triggers(*names),
            rewritten=computed | (named_in(" ".join(before), storage) if all(before) else set(storage)),
            self_reference=self_reference,
            unique=list(unique.values()),
        )

    def insertion(self, table: Table) -> Insertion:
        """Only in strict mode, and where it can undo, does the server refuse in any row what it refuses in the first.

        Triggers fire row by row within a statement too, so one that is hidden only forbids sending a row again.
        """
        schema, name = self._names(table)
        columns = self._ask(_INSERTION, *[schema, name] * 3)
        if not columns or not table.transactional:
            return Insertion()
        database, mode, is_table, has_triggers, *_ = columns[0]
        runs_code = not int(is_table) or bool(int(has_triggers))
        return Insertion(
            merges="STRICT_" in mode and not runs_code,
            runs_code=runs_code or not self._sees_triggers(schema or database, name),
            numbered={column: counter or table.sql for *_, column, counter, _ in columns if counter is not None},
            unwritten={column for *_, column, _, is_clock in columns if int(is_clock)},
        )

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
            grants = self._ask("SHOW GRANTS")
        except DatabaseError:  # as on a server without grant tables
            return False
        return any(granted.match(grant.replace("\\_", "_")) for (grant,) in grants)


def _storage(zone: str, name: str, size: str | None, generated: str, _: str, collation: str) -> Storage:
    kind = Kind.OTHER if name == "double" and size else _KINDS.get(name, Kind.OTHER)
    return Storage(kind, None if size is None else int(size), collation, bool(int(generated)), zone)
