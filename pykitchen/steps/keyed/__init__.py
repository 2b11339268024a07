"""Steps that look rows up in a table, or change it, by key."""

TYPES = {
    "Delete": "delete.Delete",
    "InsertUpdate": "insert_update.InsertUpdate",
    "SynchronizeAfterMerge": "synchronize.Synchronize",
    "Update": "update.Update",
}
