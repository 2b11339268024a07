"""How entries name a table."""

from pykitchen.api import ConnectionName, Tags, tag


class TableSettings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    schema: str = tag("schemaname", "The table's schema.", variables=True)
    table: str = tag("tablename", "The table.", variables=True)
