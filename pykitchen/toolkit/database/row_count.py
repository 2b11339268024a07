"""The test on a number of rows that Evaluate rows and Wait for SQL share."""

import operator
from enum import Enum
from typing import NamedTuple

from pykitchen.api import Batch, ConnectionName, Effects, KettleError, Result, SqlText, TableName, Tags, Type, tag
from pykitchen.core.variables import Variables
from pykitchen.db.session import Session
from pykitchen.values.batch import NO_ROWS


class Comparison(Enum):
    EQ = "rows_count_equal"
    NE = "rows_count_different"
    LT = "rows_count_smaller"
    LE = "rows_count_smaller_equal"
    GT = "rows_count_greater"
    GE = "rows_count_greater_equal"


class Counted(NamedTuple):
    number: int
    holds: bool
    rows: Batch
    """Those to add to the result."""


class RowCount(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    schema: str = tag("schemaname", "The table's schema.", variables=True)
    table: str = tag("tablename", "The table whose rows are counted.", variables=True)
    custom: bool = tag("is_custom_sql", "Count the rows of a query instead.")
    sql: str = tag("custom_sql", "That query.")
    expand: bool = tag("is_usevars", "Replace variables in it.")
    comparison: Comparison = tag("success_condition", "How the count must compare.")
    limit: int = tag("limit|rows_count_value", "What it is compared with.", variables=True)
    add_rows: bool = tag("add_rows_result", "Add the query's rows to the result.")
    clear_rows: bool = tag("clear_result_rows", "Drop the earlier result rows if there is a query.")

    def effects(self, only_tests: bool) -> Effects:
        if self.custom:
            return Effects(queries=[SqlText(self.connection, self.sql, self.expand)], only_tests=only_tests)
        return Effects(reads_tables=[TableName(self.connection, self.schema, self.table)], only_tests=only_tests)

    def counted(self, session: Session, variables: Variables) -> Counted:
        if not (self.sql if self.custom else self.table).strip():
            raise KettleError("Name a table or give a query")
        sql = session.native(variables.expand(self.sql) if self.expand else self.sql)
        rows = NO_ROWS
        if not self.custom:
            total = session.fetch(f"SELECT count(*) FROM {session.qualified(self.schema, self.table)}")
            count = total[0].to(Type.INTEGER).item()
        elif self.add_rows:
            rows = session.fetch(sql)
            count = len(rows)
        else:
            count = sum(map(len, session.query(sql)))
        compare = getattr(operator, self.comparison.name.lower())
        return Counted(count, compare(count, self.limit), rows)

    def with_rows(self, previous: Result, added: Batch = NO_ROWS) -> Result:
        kept = NO_ROWS if self.custom and self.clear_rows else previous.rows
        if not len(kept) or not len(added):
            return previous.but(rows=added if len(added) else kept)
        if [field.type for field in kept.fields] != [field.type for field in added.fields]:
            raise KettleError("The query's rows are unlike the earlier result rows. Let the entry clear those.")
        return previous.but(rows=Batch.concat([kept.settled(), added]))
