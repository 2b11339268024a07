"""MongoDB output: inserts a document for each row, or updates those that it matches."""

from collections.abc import Iterator
from typing import Any

from pykitchen.api import (
    EMPTIES_TABLE,
    Batch,
    Effects,
    Failure,
    KettleError,
    Operator,
    Output,
    Rejected,
    Tags,
    tag,
)
from pykitchen.formats.json import extended_json
from pykitchen.toolkit.mongodb import row_values, shaping
from pykitchen.toolkit.mongodb.connection import explained, open_collection
from pykitchen.toolkit.mongodb.shaping import Member, Policy
from pykitchen.toolkit.mongodb.writing import WriteSettings, send

_AT_ONCE = 5000


class Index(Tags):
    keys: str = tag("path_to_fields", "Its members, as in `a.b:1,c:-1`.", inject="INDEX_FIELD")
    drop: bool = tag("drop", "Drop it instead.", inject="DROP")
    unique: bool = tag("unique", "It is unique.", inject="UNIQUE")
    sparse: bool = tag("sparse", "It leaves out documents that lack the members.", inject="SPARSE")

    @property
    def order(self) -> list[tuple[str, int]]:
        order = []
        for key in self.keys.split(","):
            name, _, direction = key.partition(":")
            order.append((name.strip(), -1 if direction.strip() == "-1" else 1))
        return order


class Settings(WriteSettings):
    no_effect = ("batch_insert_size",)

    truncate: bool = tag("truncate", "Empty it when the first row arrives.", inject="TRUNCATE")
    update: bool = tag("update", "Update instead of inserting.", inject="UPDATE")
    upsert: bool = tag("upsert", "Insert where nothing matches.", inject="UPSERT")
    multi: bool = tag("multi", "Update all that matches.", inject="MULTI")
    by_operators: bool = tag("modifier_update", "Change members instead of the whole.", inject="MODIFIER_UPDATE")
    members: tuple[Member, ...] = tag("mongo_fields/mongo_field", "The fields to write.")
    indexes: tuple[Index, ...] = tag("mongo_indexes/mongo_index", "Indexes to create at the end.")

    @property
    def updates(self) -> bool:
        return self.update or self.upsert or self.multi


class MongoDbOutput(Operator[Settings]):
    ignored_injection_keys = ("BATCH_INSERT_SIZE",)
    error_code = "MongoDbOutput"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        hosts = settings.server.named_hosts
        only_adds = not settings.truncate and (settings.by_operators or not settings.updates)
        return Effects(
            sends_to=hosts,
            appends_to=[settings.server.collection] if only_adds else [],
            stays_because=EMPTIES_TABLE if settings.truncate else "",
        )

    def start(self) -> None:
        settings = self.settings
        if not settings.members:
            raise KettleError("The step lists no fields")
        if settings.updates and not any(member.is_key for member in settings.members):
            raise KettleError("The step lists no fields to match on")
        if settings.multi and not settings.by_operators:
            raise KettleError("MongoDB updates several documents at once only by a modifier update")
        self.collection = open_collection(self, settings.server, **settings.write_concern)
        self.must_empty = settings.truncate
        has_policies = any(member.policy != Policy.BOTH for member in settings.members)
        self.looks_first = settings.updates and settings.by_operators and has_policies

    def process(self, batch: Batch) -> Iterator[Output]:
        columns = [row_values.as_bson(batch[member.field]) for member in self.settings.members]
        rows = list(zip(*columns, strict=True))
        at_once = 1 if self.looks_first else _AT_ONCE
        with explained(self):
            if rows and self.must_empty:
                self.collection.delete_many({})
                self.must_empty = False
            start = 0
            while start < len(rows):
                count, problem = self._write(rows[start : start + at_once])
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
        requests: dict[int, Any] = {}
        count = len(rows)
        problem = None
        for position, row in enumerate(rows):
            try:
                if request := self._request(row):
                    requests[position] = request
            except KettleError as error:
                count = position
                problem = str(error)
                break
        return send(self, self.collection, requests) or (count, problem)

    def _request(self, row: tuple[Any, ...]) -> Any:
        """None if the row has nothing to write."""
        import pymongo

        settings = self.settings
        values = self._member_values(row)
        if not settings.updates:
            document = shaping.document(values)
            return pymongo.InsertOne(document) if document else None
        query = shaping.query(values)
        if not query:
            return None
        if not settings.by_operators:
            document = shaping.document(values)
            return pymongo.ReplaceOne(query, document, settings.upsert) if document else None
        exists = self.looks_first and self.collection.find_one(query) is not None
        changes = shaping.operators(values, exists)
        update = pymongo.UpdateMany if settings.multi else pymongo.UpdateOne
        return update(query, changes, settings.upsert) if changes else None

    def _member_values(self, row: tuple[Any, ...]) -> list[tuple[Member, Any]]:
        values = []
        for member, value in zip(self.settings.members, row, strict=True):
            if member.is_json and isinstance(value, str):
                values.append((member, extended_json.parse(value, f"The field [{member.field}]")))
            elif value is not None or member.keep_null:
                values.append((member, value))
        return values
