"""MongoDB delete: removes the documents that each row matches, or that a query finds."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

from pykitchen.api import BadRows, Batch, Effects, Failure, KettleError, Operator, Output, Rejected, Tags, tag
from pykitchen.formats.json import extended_json
from pykitchen.toolkit.mongodb import row_values
from pykitchen.toolkit.mongodb.connection import explained, open_collection
from pykitchen.toolkit.mongodb.writing import WriteSettings, send
from pykitchen.values.batch import ONE_ROW

Query = dict[str, Any]


class Comparator(Enum):
    EQUAL = "="
    NOT_EQUAL = "<>"
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    BETWEEN = "BETWEEN"
    ABSENT = "IS NULL"
    PRESENT = "IS NOT NULL"


_OPERATORS = {
    Comparator.EQUAL: ["$eq"],
    Comparator.NOT_EQUAL: ["$ne"],
    Comparator.LESS: ["$lt"],
    Comparator.AT_MOST: ["$lte"],
    Comparator.GREATER: ["$gt"],
    Comparator.AT_LEAST: ["$gte"],
    Comparator.BETWEEN: ["$gt", "$lt"],
}


class Condition(Tags):
    path: str = tag("mongo_doc_path", "The member.", variables=True, required=True)
    comparator: Comparator = tag("comparator", "How it is compared. `BETWEEN` leaves out both ends.")
    first: str = tag("incoming_field_1", "The field that it is compared with.", variables=True)
    second: str = tag("incoming_field_2", "The upper end of `BETWEEN`.", variables=True)

    def queries(self, batch: Batch) -> list[Query]:
        """For each row. A null sets no condition."""
        path = self.path.replace("[", ".").replace("]", "")
        if self.comparator not in _OPERATORS:
            return [{path: {"$exists": self.comparator == Comparator.PRESENT}}] * len(batch)
        operators = _OPERATORS[self.comparator]
        columns = [row_values.as_bson(batch[name]) for name in (self.first, self.second)[: len(operators)]]
        queries = []
        for values in zip(*columns, strict=True):
            bounds = {name: value for name, value in zip(operators, values, strict=True) if value is not None}
            queries.append({path: bounds} if bounds else {})
        return queries


class Settings(WriteSettings):
    conditions: tuple[Condition, ...] = tag("mongo_fields/mongo_field", "What a document must meet, all of it.")
    by_query: bool = tag("use_json_query", "A query says that instead.")
    query: str = tag("json_query", "The query; `?{name}` is a field's value. Blank finds all.", variables=True)
    each_row: bool = tag("execute_each_incomming_row", "Run the query for each row, not once.")


class MongoDbDelete(Operator[Settings]):
    error_code = "MongoDbDelete"
    collection: Any
    has_run = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=settings.server.named_hosts)

    def start(self) -> None:
        settings = self.settings
        if not (settings.by_query or settings.conditions):
            raise KettleError("The step lists no fields to match on")
        self.collection = open_collection(self, settings.server, **settings.write_concern)

    def process(self, batch: Batch) -> Iterator[Output]:
        settings = self.settings
        if not settings.by_query:
            queries = self._of_conditions(batch)
        elif settings.each_row:
            queries = self._of_text(batch)
        else:
            queries = [] if self.has_run else self._of_text(batch.slice(0, 1))
        self.has_run = self.has_run or bool(queries)
        yield from self._delete(batch, queries)

    def finish(self) -> Iterator[Output]:
        """As in Kettle, a query that needs no row runs without one."""
        settings = self.settings
        if settings.by_query and not self.has_run and not row_values.FIELD.search(settings.query):
            outputs = self._delete(ONE_ROW, self._of_text(ONE_ROW))
            yield from (output for output in outputs if isinstance(output, Rejected))

    def _of_conditions(self, batch: Batch) -> Sequence[Query]:
        by_row = zip(*(each.queries(batch) for each in self.settings.conditions), strict=True)
        wanted = [list(filter(None, conditions)) for conditions in by_row]
        message = "All of its fields to match on are null, so it would delete every document"
        if unbounded := [Failure(row, message) for row, conditions in enumerate(wanted) if not conditions]:
            raise BadRows(unbounded)
        return [{"$and": conditions} for conditions in wanted]

    def _of_text(self, batch: Batch) -> Sequence[Query]:
        text = self.settings.query.strip() or "{}"
        columns = {name: batch[name].texts().fill_null("") for name in row_values.FIELD.findall(text)}
        queries = []
        for row in range(len(batch)):
            values = {name: column[row] for name, column in columns.items()}
            query = extended_json.parse(row_values.filled(text, values), "The query")
            if not isinstance(query, dict):
                raise KettleError('A query is an object, such as {"city": "Oslo"}')
            queries.append(query)
        return queries

    def _delete(self, batch: Batch, queries: Sequence[Query]) -> Iterator[Output]:
        from pymongo import DeleteMany

        start = 0
        with explained(self):
            while refusal := send(self, self.collection, dict(enumerate(map(DeleteMany, queries[start:]), start))):
                row, reason = refusal
                yield batch.slice(start, row - start)
                yield Rejected(batch, [Failure(row, reason)])
                start = row + 1
        yield batch.slice(start)
