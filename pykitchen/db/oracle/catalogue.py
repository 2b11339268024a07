"""What Oracle's catalogue says about the effects of writing to a table."""

from pykitchen.db.catalogue_reader import CatalogueReader


class OracleReader(CatalogueReader):
    side_effects = """
        SELECT (SELECT count(*) FROM all_triggers WHERE table_name = ?)
             + (SELECT count(*) FROM all_objects WHERE object_name = ? AND object_type IN ('VIEW', 'SYNONYM'))
             + (SELECT count(*) FROM all_constraints c
                JOIN all_constraints p ON p.owner = c.r_owner AND p.constraint_name = c.r_constraint_name
                WHERE p.table_name = ? AND (c.table_name = p.table_name OR c.delete_rule <> 'NO ACTION'))
        FROM dual"""
    numbered = "SELECT column_name FROM all_tab_columns WHERE table_name = ? AND default_length > 8"
    """A default is a LONG, which cannot be searched. One that is as long as `s.nextval` may be that."""
