"""Oracle and SQL Server take the portable form. Their catalogues say when rows may be looked up ahead of writes."""

from pykitchen.db.keyed.dialect import Dialect


class OracleDialect(Dialect):
    errors_abort = False
    has_auto_increment = False
    side_effects = """
        SELECT (SELECT count(*) FROM all_triggers WHERE table_name = ?)
             + (SELECT count(*) FROM all_objects WHERE object_name = ? AND object_type IN ('VIEW', 'SYNONYM'))
             + (SELECT count(*) FROM all_constraints c
                JOIN all_constraints p ON p.owner = c.r_owner AND p.constraint_name = c.r_constraint_name
                WHERE p.table_name = ? AND (c.table_name = p.table_name OR c.delete_rule <> 'NO ACTION'))
        FROM dual"""


class SQLServerDialect(Dialect):
    takes_zero_key = False
    side_effects = """
        SELECT (SELECT count(*) FROM sys.triggers WHERE object_name(parent_id) = ?)
             + (SELECT count(*) FROM sys.objects WHERE name = ? AND type <> 'U')
             + (SELECT count(*) FROM sys.foreign_keys WHERE object_name(referenced_object_id) = ?
                AND (parent_object_id = referenced_object_id
                     OR delete_referential_action + update_referential_action > 0))"""
