"""Truncate tables: empties them in turn, up to the first that fails."""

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
    def effects(s: Settings) -> Effects:
        listed = [TableName(s.connection, each.schema, each.table) for each in s.tables]
        return Effects(writes_tables=[TableName(s.connection, "", UNKNOWN)] if s.from_rows else listed)

    def run(self, previous: Result) -> Result:
        s = self.settings
        rows = previous.rows.text_rows() if s.from_rows else [(each.table, each.schema) for each in s.tables]
        if rows:
            session = self.connect(s.connection)
            for table, schema, *_ in ((*row, "", "") for row in rows):
                if table:
                    session.truncate(session.table(schema or "", table))
                else:
                    self.log.error("A table's name is empty")
        return previous.passed()
