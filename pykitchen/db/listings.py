"""The queries that list what a database holds. The defaults are those of the standard's information schema."""

from typing import NamedTuple

_OWN = "NOT IN ('information_schema', 'INFORMATION_SCHEMA', 'pg_catalog')"
_TABLES = f"SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema {_OWN} AND table_type"


class Listings(NamedTuple):
    """Each query gives a schema and a name; a blank one means that the database has no such objects."""

    catalogs: str = "SELECT DISTINCT '', catalog_name FROM information_schema.schemata"
    schemas: str = "SELECT '', schema_name FROM information_schema.schemata"
    tables: str = f"{_TABLES} = 'BASE TABLE'"
    views: str = f"{_TABLES} = 'VIEW'"
    procedures: str = (
        f"SELECT routine_schema, routine_name FROM information_schema.routines WHERE routine_schema {_OWN}"
    )
    synonyms: str = ""
    primary_keys: str = (
        "SELECT k.table_schema, k.table_name, k.column_name FROM information_schema.table_constraints c"
        " JOIN information_schema.key_column_usage k ON k.constraint_name = c.constraint_name"
        " AND k.table_schema = c.table_schema AND k.table_name = c.table_name"
        " WHERE c.constraint_type = 'PRIMARY KEY' ORDER BY k.ordinal_position"
    )
    """Also gives the column."""
    default_schema: str = ""
    """Gives the only schema that is listed if none is named; blank to list them all."""
