"""What is known of database products, by the name that a driver reports. Kettle's type may be just `GENERIC`."""

import re
from typing import NamedTuple

NO_TRIGGERS = ""


class Product(NamedTuple):
    """The defaults assume the worst."""

    acting_tables: str | None = None
    """A query whose result names, in any column, each table on which a write does more than it says."""
    hides_triggers: bool = False
    """Some may not be listed, though they cannot write to their own table."""
    errors_abort: bool = True
    """A refused statement may spoil the transaction."""
    stores_exactly: bool = False
    """It keeps a value as the column's type says, or refuses it."""
    streaming: str = ""
    """What keeps its driver from holding a whole result: a `transaction`, or reading row by `row`."""

    @property
    def is_known(self) -> bool:
        return self.acting_tables is not None


_STANDARD = "SELECT * FROM INFORMATION_SCHEMA.TRIGGERS"
_DERBY = "SELECT t.tablename FROM sys.systriggers g JOIN sys.systables t ON t.tableid = g.tableid"
_INFORMIX = "SELECT t.tabname FROM systriggers g, systables t WHERE t.tabid = g.tabid"
_MYSQL = """
    SELECT event_object_table FROM information_schema.triggers
    UNION SELECT table_name FROM information_schema.tables WHERE table_schema = database()
    AND (engine <> 'InnoDB' OR @@sql_mode NOT LIKE '%STRICT%')"""
_POSTGRESQL = """
    SELECT relname FROM pg_class WHERE relhasrules OR relhassubclass OR relrowsecurity
    OR oid IN (SELECT tgrelid FROM pg_trigger WHERE NOT tgisinternal)
    OR oid IN (SELECT conrelid FROM pg_constraint WHERE contype = 'x')"""
_SYBASE = "SELECT name FROM sysobjects WHERE type = 'U' AND (instrig <> 0 OR updtrig <> 0 OR deltrig <> 0)"

_PRODUCTS = {
    "H2$|HSQL": Product(_STANDARD, errors_abort=False, stores_exactly=True),
    "Apache Derby": Product(_DERBY, errors_abort=False, stores_exactly=True),
    "PostgreSQL|Greenplum|Kingbase": Product(_POSTGRESQL, stores_exactly=True, streaming="transaction"),
    "MySQL|MariaDB": Product(_MYSQL, hides_triggers=True, errors_abort=False, streaming="row"),
    "SQLite": Product("SELECT tbl_name FROM sqlite_master WHERE type = 'trigger'", errors_abort=False),
    "Oracle$|DM DBMS": Product("SELECT table_name FROM all_triggers", errors_abort=False),
    "Microsoft SQL Server": Product("SELECT object_name(parent_id) FROM sys.triggers"),
    "Adaptive Server Enterprise|ASE$": Product(_SYBASE),
    "DB2 UDB for AS/400": Product("SELECT event_object_table FROM qsys2.systriggers", errors_abort=False),
    "DB2": Product("SELECT tabname FROM syscat.triggers", errors_abort=False),
    "(IBM )?Informix": Product(_INFORMIX, errors_abort=False),
    "Firebird|InterBase": Product("SELECT rdb$relation_name FROM rdb$triggers", errors_abort=False),
    "Ingres": Product("SELECT table_name FROM iirules", errors_abort=False),
    "HDB": Product("SELECT subject_table_name FROM sys.triggers", errors_abort=False),
    "MonetDB": Product("SELECT t.name FROM sys.triggers g JOIN sys.tables t ON t.id = g.table_id"),
    "Teradata": Product("SELECT TableName FROM dbc.TriggersV"),
    "Redshift": Product(NO_TRIGGERS, streaming="transaction"),
    "Netezza": Product(NO_TRIGGERS),
    "Vertica|Snowflake|EXASolution|Google BigQuery|AWS.Athena|Athena": Product(NO_TRIGGERS, errors_abort=False),
}
"""By a pattern for the start of the name."""


def named(name: str) -> Product:
    return next((known for pattern, known in _PRODUCTS.items() if re.match(pattern, name, re.IGNORECASE)), Product())
