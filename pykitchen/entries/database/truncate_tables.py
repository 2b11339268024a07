"""Truncate tables: empties them in turn, up to the first that fails.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> empty = entry("TRUNCATE_TABLES", connection="db", fields={"field": {"name": "city"}})
>>> passes(empty, connections=[db.connection()])
True
>>> db("select * from city")
[]
"""

from pykitchen.api import UNKNOWN, ConnectionName, Effects, Entry, Result, TableName, Tags, tag


class Listed(Tags):
    table: str = tag("name", "The table.", variables=True)
    schema: str = tag("schemaname", "Its schema.", variables=True)


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    tables: tuple[Listed, ...] = tag("fields/field", "The tables.")
    from_rows: bool = tag("arg_from_previous", "Each result row gives a table and a schema instead.")


class TruncateTables(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        if settings.from_rows:
            return Effects(writes_tables=[TableName(settings.connection, "", UNKNOWN)], idempotent=True)
        listed = [TableName(settings.connection, each.schema, each.table) for each in settings.tables]
        return Effects(writes_tables=listed, requires=dict.fromkeys(listed, ()), idempotent=True)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        rows = (
            previous.rows.text_rows() if settings.from_rows else [(each.table, each.schema) for each in settings.tables]
        )
        if not rows:
            return previous.passed()
        session = self.connect(settings.connection)
        for row in rows:
            table, schema, *_ = (*row, "", "")
            if table:
                session.truncate(session.table(schema or "", table))
            else:
                self.log.error("A table's name is empty")
        return previous.passed()
