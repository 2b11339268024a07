"""MongoDB output: inserts a document for each row, or updates those that it matches."""

from collections.abc import Iterator
from typing import Any

from pykitchen.api import (
    EMPTIES_TABLE,
    Batch,
    Column,
    Effects,
    Failure,
    KettleError,
    Operator,
    Output,
    Rejected,
    Tags,
    Type,
    named,
    tag,
)
from pykitchen.formats.json import extended_json
from pykitchen.toolkit.mongodb import shaping
from pykitchen.toolkit.mongodb.connection import Server, explained, open_collection
from pykitchen.toolkit.mongodb.shaping import Member, Policy

_AT_ONCE = 5000


class Index(Tags):
    keys: str = tag("path_to_fields", "Its members, as in `a.b:1,c:-1`.", inject="INDEX_FIELD")
    drop: bool = tag("drop", "Drop it instead.", inject="DROP")
    unique: bool = tag("unique", "It is unique.", inject="UNIQUE")
    sparse: bool = tag("sparse", "It leaves out documents that lack the members.", inject="SPARSE")

    @property
    def order(self) -> list[tuple[str, int]]:
        keys = (key.partition(":") for key in self.keys.split(","))
        return [(name.strip(), -1 if direction.strip() == "-1" else 1) for name, _, direction in keys]


class Settings(Tags):
    no_effect = ("batch_insert_size",)

    server: Server = tag(".", "The collection.")
    truncate: bool = tag("truncate", "Empty it when the first row arrives.", inject="TRUNCATE")
    update: bool = tag("update", "Update instead of inserting.", inject="UPDATE")
    upsert: bool = tag("upsert", "Insert where nothing matches.", inject="UPSERT")
    multi: bool = tag("multi", "Update all that matches.", inject="MULTI")
    by_operators: bool = tag("modifier_update", "Change members instead of the whole.", inject="MODIFIER_UPDATE")
    members: tuple[Member, ...] = tag("mongo_fields/mongo_field", "The fields to write.")
    indexes: tuple[Index, ...] = tag("mongo_indexes/mongo_index", "Indexes to create at the end.")
    concern: str = tag("write_concern", "How many members must have a write.", variables=True)
    concern_millis: int = tag("w_timeout", "The wait for them.", variables=True)
    journal: bool = tag("journaled_writes", "Wait for the journal.")
    retries: int = tag(
        "write_retries", "Tries more if no server is found.", default=5, variables=True, inject="RETRY_NUMBER"
    )
    delay: int = tag("write_retry_delay", "Seconds between them.", default=10, variables=True, inject="RETRY_DELAY")

    @property
    def updates(self) -> bool:
        return self.update or self.upsert or self.multi


class MongoDbOutput(Operator[Settings]):
    ignored_injection_keys = ("BATCH_INSERT_SIZE",)
    error_code = "MongoDbOutput"

    @staticmethod
    def effects(s: Settings) -> Effects:
        hosts = named(s.server.hosts, unknown=s.server.by_uri) or ["localhost"]
        return Effects(sends_to=hosts, stays_because=EMPTIES_TABLE if s.truncate else "")

    def start(self) -> None:
        s = self.settings
        if not s.members or (s.updates and not any(member.is_key for member in s.members)):
            raise KettleError("The step lists no fields" + " to match on" * bool(s.members))
        if s.multi and not s.by_operators:
            raise KettleError("MongoDB updates several documents at once only by a modifier update")
        concern = {"w": int(s.concern) if s.concern.isdecimal() else s.concern, "wTimeoutMS": s.concern_millis}
        given = {name: value for name, value in (concern | {"journal": s.journal}).items() if value}
        self.collection = open_collection(self, s.server, **given)
        self.must_empty = s.truncate
        self.looks_first = s.updates and s.by_operators and any(each.policy != Policy.BOTH for each in s.members)

    def process(self, batch: Batch) -> Iterator[Output]:
        rows = list(zip(*(_values(batch[member.field]) for member in self.settings.members), strict=True))
        with explained(self):
            if rows and self.must_empty:
                self.collection.delete_many({})
                self.must_empty = False
            start = 0
            while start < len(rows):
                count, problem = self._write(rows[start : start + (1 if self.looks_first else _AT_ONCE)])
                self.counts.output += count
                yield batch.slice(start, count)
                start += count
                if problem:
                    yield Rejected(batch, [Failure(start, problem)])
                    start += 1
        yield batch.slice(0, 0)

    def finish(self) -> tuple[()]:
        with explained(self):
            for index in self.settings.indexes:
                if not index.drop:
                    self.collection.create_index(index.order, unique=index.unique, sparse=index.sparse)
                elif not self.settings.truncate:
                    self.collection.drop_index(index.order)
        return ()

    def _write(self, rows: list[tuple[Any, ...]]) -> tuple[int, str | None]:
        """How many rows were written, and why the next was not."""
        from pymongo.errors import BulkWriteError

        requests, count, problem = dict[int, Any](), len(rows), None
        for position, row in enumerate(rows):
            try:
                if request := self._request(row):
                    requests[position] = request
            except KettleError as error:
                count, problem = position, str(error)
                break
        try:
            self._send(list(requests.values()))
        except BulkWriteError as error:
            if not (refusals := error.details["writeErrors"]):
                raise
            return list(requests)[refusals[0]["index"]], f"MongoDB: {refusals[0]['errmsg']}"
        return count, problem

    def _send(self, requests: list[Any]) -> None:
        """Tried again only if no server was found at the start, so that nothing is written twice."""
        from pymongo.errors import ConnectionFailure

        for _ in range(self.settings.retries * bool(requests)):
            try:
                self.collection.database.command("ping")
                break
            except ConnectionFailure:
                self.stop.sleep(self.settings.delay)
        if requests:
            self.collection.bulk_write(requests)

    def _request(self, row: tuple[Any, ...]) -> Any:
        import pymongo

        s = self.settings
        values = [
            (
                member,
                extended_json.parse(value, f"The field [{member.field}]")
                if member.is_json and isinstance(value, str)
                else value,
            )
            for member, value in zip(s.members, row, strict=True)
            if value is not None or member.keep_null
        ]
        if not s.updates:
            return (document := shaping.document(values)) and pymongo.InsertOne(document)
        if not (query := shaping.query(values)):
            return None
        if not s.by_operators:
            return (document := shaping.document(values)) and pymongo.ReplaceOne(query, document, s.upsert)
        changes = shaping.operators(values, self.looks_first and self.collection.find_one(query) is not None)
        return changes and (pymongo.UpdateMany if s.multi else pymongo.UpdateOne)(query, changes, s.upsert)


def _values(column: Column) -> list[Any]:
    from bson import DatetimeMS, Int64

    kind = column.field.type
    if kind.is_temporal:
        return [None if millis is None else DatetimeMS(millis) for millis in column.to(Type.DATE)]
    if kind == Type.INTEGER:
        return [None if number is None else Int64(number) for number in column.values]
    return (column.texts() if kind == Type.BIGNUMBER else column.nulled()).to_list()
