"""Steps that look rows up in a table, or change it, by key."""

TYPES = {
    "CombinationLookup": "combination_lookup.CombinationLookup",
    "DBJoin": "database_join.DatabaseJoin",
    "DBLookup": "database_lookup.DatabaseLookup",
    "Delete": "delete.Delete",
    "DimensionLookup": "dimension_lookup.DimensionLookup",
    "InsertUpdate": "insert_update.InsertUpdate",
    "SynchronizeAfterMerge": "synchronize.Synchronize",
    "Update": "update.Update",
}
