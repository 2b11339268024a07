"""What SQL Server's catalogue says about the effects of writing to a table."""

from pykitchen.db.catalogue_reader import CatalogueReader


class SQLServerReader(CatalogueReader):
    side_effects = """
        SELECT (SELECT count(*) FROM sys.triggers WHERE object_name(parent_id) = ?)
             + (SELECT count(*) FROM sys.objects WHERE name = ? AND type <> 'U')
             + (SELECT count(*) FROM sys.foreign_keys WHERE object_name(referenced_object_id) = ?
                AND (parent_object_id = referenced_object_id
                     OR delete_referential_action + update_referential_action > 0))"""
    numbered = """
        SELECT name FROM sys.columns WHERE object_name(object_id) = ? AND (is_identity = 1 OR default_object_id <> 0
        AND upper(coalesce(object_definition(default_object_id), 'NEXT VALUE')) LIKE '%NEXT VALUE%')"""
    """The text of a default may be hidden from the user."""
