"""Kafka consumer: runs a transformation for each batch of messages, until it is stopped.

Offsets are committed only after that run has ended well and its rows have been handed on.
"""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import Enum
from typing import TYPE_CHECKING

from pykitchen.api import (
    Batch,
    Column,
    Effects,
    Embedded,
    Field,
    Handing,
    KettleError,
    Step,
    Tags,
    TransformationOfExecutor,
    Type,
    tag,
)
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.model.xml import Node
from pykitchen.toolkit.kafka import Brokers, decoded
from pykitchen.values.batch import NO_ROWS

if TYPE_CHECKING:
    from pykitchen.net.kafka import Consumer, Message


class Part(Enum):
    """Of a message, in the order of the fields."""

    KEY = "key"
    MESSAGE = "message"
    TOPIC = "topic"
    PARTITION = "partition"
    OFFSET = "offset"
    TIMESTAMP = "timestamp"


class OutputField(Tags):
    part: Part = tag("@kafkaName", "What it holds.")
    type: Type = tag("@type", "Its type, for the key and the message.")
    name: str = tag(".", "Its name; blank to leave it out.", variables=True)


class Called(SubTransformation):
    filename: str = tag("transformationPath", "The file.", variables=True, inject="TRANSFORMATION_PATH")


class Settings(Tags):
    no_effect = ("AUTO_COMMIT", "PARALLELISM")

    brokers: Brokers = tag(".", "Where Kafka is.")
    topics: tuple[str, ...] = tag("topic", "The topics.", variables=True, inject="TOPICS")
    group: str = tag("consumerGroup", "The consumer group.", variables=True, required=True, inject="CONSUMER_GROUP")
    file: Called = tag(".", "The transformation, which begins with Get records from stream.")
    exit: str = tag("SUB_STEP", "Its step whose rows come back, if any.", variables=True, inject="SUB_STEP")
    size: int = tag("batchSize", "The messages that end a batch.", default=50, variables=True, inject="NUM_MESSAGES")
    millis: int = tag("batchDuration", "The milliseconds that do.", default=5000, variables=True, inject="DURATION")
    most: int = tag(
        "prefetchMessageCount", "The most messages held.", default=100_000, variables=True, inject="PREFETCH_COUNT"
    )
    fields: tuple[OutputField, ...] = tag("OutputField", "The fields that the transformation gets.")
    stored_as = {
        f"stored_fields/{part.value}/{tag}": f"OutputField_{part.value}{ending}"
        for part in Part
        for tag, ending in (("name", ""), ("type", "_type"))
    }

    @classmethod
    def from_repository(cls, node: Node) -> Node:
        """What a field holds is a part of its codes."""
        fields = [
            Node("outputfield", field.get("name"), attributes=(("kafkaName", field.tag), ("type", field.get("type"))))
            for field in node.first("stored_fields").children
        ]
        return node.but(Node("stored_fields"), *fields)

    def field(self, part: Part) -> Field:
        usual = Type.STRING if part in (Part.KEY, Part.MESSAGE, Part.TOPIC) else Type.INTEGER
        for each in self.fields:
            if each.part == part:
                return Field(each.name, each.type if part in (Part.KEY, Part.MESSAGE) else usual)
        return Field(part.value.title(), usual)


class KafkaConsumer(Step[Settings]):
    ignored_injection_keys = ("AUTO_COMMIT", "PARALLELISM")
    callee: TransformationOfExecutor
    consumer: "Consumer"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        hands = Handing(TransformationOfExecutor, [], passes_all=True)
        return Effects(sends_to=settings.brokers.named, calls=[settings.file], hands=hands, varies=True)

    def start(self) -> None:
        from pykitchen.net.kafka import Consumer

        settings = self.settings
        if settings.size <= 0 and settings.millis <= 0:
            raise KettleError("A batch needs a number of records or a duration; both are 0")
        caller = self.context.as_caller(self.variables, passes_all=True)
        self.callee = TransformationOfExecutor(self.context.called(Transformation, Called), caller)
        properties = settings.brokers.properties(self, {"group.id": settings.group})
        self.consumer = self.resources.enter_context(closing(Consumer(properties, self.log, self.stop)))

    def run(self) -> Iterator[Batch]:
        self.consumer.reach()
        self.consumer.subscribe(self.settings.topics)
        yield NO_ROWS
        while messages := self._next_batch():
            self.counts.input += len(messages)
            self.consumer.hold(messages)
            try:
                yield self._handled(messages)
            except GeneratorExit:
                if self.copy.ends_early and not self.stop.is_set:  # a safe stop, so the rows are worked on
                    self.consumer.commit(messages)
                raise
            self.consumer.commit(messages)

    def _next_batch(self) -> list["Message"]:
        """Empty only after a safe stop."""
        settings = self.settings
        size = settings.size if settings.size > 0 else max(settings.most, 1)
        seconds = settings.millis / 1000 if settings.millis > 0 else math.inf
        messages: list[Message] = []
        began = time.monotonic()
        while len(messages) < size and not self.copy.ends_early:
            messages += self.consumer.poll(size - len(messages))
            if time.monotonic() - began >= seconds:
                if messages:
                    break
                began = time.monotonic()
        return messages

    def _handled(self, messages: Sequence["Message"]) -> Batch:
        inner = Embedded(self, self.callee.namespace([]), self.context.arguments, self._rows(messages))
        if self.settings.exit:
            inner.tap(self.settings.exit)
        with inner:
            batches = list(inner.flow())
        if inner.stopped_safely:
            self.context.end_sources()
        return Batch.concat(batches) if batches else NO_ROWS

    def _rows(self, messages: Sequence["Message"]) -> Batch:
        columns = []
        for part, values in zip(Part, zip(*messages, strict=True), strict=True):
            field = self.settings.field(part)
            if field.name:
                columns.append(decoded(field, values) if part in (Part.KEY, Part.MESSAGE) else Column.of(field, values))
        return Batch.of(columns, len(messages))
