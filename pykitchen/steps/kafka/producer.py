"""Kafka producer: sends a message for each row. A row goes on when the brokers have confirmed its message."""

from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING

from pykitchen.api import Batch, Effects, Operator, Tags, tag
from pykitchen.toolkit.kafka import Brokers, encoded

if TYPE_CHECKING:
    from pykitchen.net.kafka import Producer


class Settings(Tags):
    brokers: Brokers = tag(".", "Where Kafka is.")
    client: str = tag("clientId", "The name that the brokers log.", variables=True, inject="CLIENT_ID")
    topic: str = tag("topic", "The topic.", variables=True, required=True, inject="TOPIC")
    key: str = tag("keyField", "The field with the key, if any.", variables=True, inject="KEY_FIELD")
    message: str = tag("messageField", "The field with the message.", variables=True, inject="MESSAGE_FIELD")


class KafkaProducer(Operator[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=settings.brokers.named)

    @cached_property
    def producer(self) -> "Producer":
        """As in Kettle, it connects when the first row has come."""
        from pykitchen.net.kafka import Producer

        properties = self.settings.brokers.properties(self, {"client.id": self.settings.client})
        return self.resources.enter_context(closing(Producer(properties, self.log, self.stop)))

    def process(self, batch: Batch) -> Batch:
        if len(batch):
            self.producer.send(self.settings.topic, self._keys(batch), encoded(batch[self.settings.message]))
            self.counts.output += len(batch)
        return batch

    def _keys(self, batch: Batch) -> list[bytes | None]:
        """As in Kettle, a field that the rows lack gives no key, and nor does an empty text."""
        if batch.fields.find(self.settings.key) is None:
            return [None] * len(batch)
        return [key or None for key in encoded(batch[self.settings.key])]
