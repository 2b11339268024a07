"""Kafka's clients, set up with the properties of the Java ones. Needs the extra "kafka"."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import confluent_kafka
from confluent_kafka import KafkaError, KafkaException, TopicPartition

from pykitchen.core import redaction, system
from pykitchen.core.errors import KettleError
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.net import calls, trust_store

Properties = dict[str, Any]
Partition = tuple[str, int]
"""A topic and a number."""

_POLL_SECONDS = 0.1
_MOST_AT_ONCE = 10_000
_RENAMED = {
    "max.request.size": "message.max.bytes",
    "fetch.max.wait.ms": "fetch.wait.max.ms",
    "send.buffer.bytes": "socket.send.buffer.bytes",
    "receive.buffer.bytes": "socket.receive.buffer.bytes",
}
_OURS = ("enable.auto.commit", "auto.commit.interval.ms", "ssl.truststore.type", "ssl.keystore.type")
_OF_PRODUCERS = {
    "partitioner": "murmur2_random",  # Java's, so that a key keeps its partition
    "max.in.flight.requests.per.connection": 1,  # so that a retry keeps the order
}
_OF_CONSUMERS = {
    "enable.auto.commit": False,
    "isolation.level": "read_uncommitted",
    "allow.auto.create.topics": True,
    "max.poll.interval.ms": 86_400_000,  # Kettle goes on polling while a batch is worked on
}


class Message(NamedTuple):
    key: bytes | None
    message: bytes | None
    topic: str
    partition: int
    offset: int
    timestamp: int


def translated(java: Mapping[str, str]) -> Properties:
    """The properties under librdkafka's names. Spoon saves empty ones."""
    properties: Properties = {_RENAMED.get(name, name): value for name, value in java.items() if value}
    for name in _OURS:
        properties.pop(name, None)
    if login := properties.pop("sasl.jaas.config", ""):
        properties |= _login(login)
    password = properties.pop("ssl.truststore.password", "")
    if store := properties.pop("ssl.truststore.location", ""):
        content = (system.install_folder() / store).read_bytes()
        properties["ssl.ca.pem"] = trust_store.certificates(content, password, store)
    elif own := calls.own_trust():
        properties["ssl.ca.pem"] = own
    if java.get("ssl.endpoint.identification.algorithm") == "":
        properties["ssl.endpoint.identification.algorithm"] = "none"
    return properties


def _login(jaas: str) -> Properties:
    values = {name: quoted or bare for name, quoted, bare in re.findall(r"""(\w+)=(?:["'](.*?)["']|([^\s;]+))""", jaas)}
    if "username" not in values:
        raise KettleError("Of the logins in sasl.jaas.config, only those with a username and a password are supported")
    redaction.remember(values.get("password", ""))
    return {"sasl.username": values["username"], "sasl.password": values.get("password", "")}


class _Client:
    def __init__(self, kind: Any, properties: Properties, log: Log, stop: Stop) -> None:
        self._server = f"Kafka at {properties.get('bootstrap.servers')}"
        self._log = log
        self._stop = stop
        self._trouble = ""
        """The latest, which the library may yet get over."""
        with self._explained():
            self._client = self._made(kind, {**properties, "error_cb": self._note, "log_level": 0})

    def _made(self, kind: Any, properties: Properties) -> Any:
        """Like Java's clients, it passes over a property that it does not know."""
        while True:
            try:
                return kind(properties)
            except KafkaException as error:
                unknown = re.search(r'No such configuration property: "(.*?)"', error.args[0].str())
                if not unknown or properties.pop(unknown[1], None) is None:
                    raise
                self._log.minimal(f"The Kafka option {unknown[1]} is not known, and has no effect")

    def _note(self, error: Any) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._trouble = error.str()
        self._log.detailed(f"{self._server}: {error.str()}")

    def reach(self) -> None:
        """Fail if no broker answers in time."""
        deadline = time.monotonic() + calls.timeout()
        while not self._answers():
            self._stop.check()
            self._client.poll(0)
            if time.monotonic() > deadline:
                raise KettleError(f"{self._server} does not answer: {self._trouble}")

    def _answers(self) -> bool:
        try:
            self._client.list_topics(timeout=1)
        except KafkaException:
            return False
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            raise KettleError(f"{self._server}: {error.args[0].str()}") from None


class Producer(_Client):
    def __init__(self, java: Mapping[str, str], log: Log, stop: Stop) -> None:
        defaults = {**_OF_PRODUCERS, "delivery.timeout.ms": int(calls.timeout() * 1000)}
        only_failures = {"delivery.report.only.error": True, "on_delivery": self._failed}
        super().__init__(confluent_kafka.Producer, defaults | translated(java) | only_failures, log, stop)
        self._failure: Any = None

    def send(self, topic: str, keys: Iterable[bytes | None], messages: Iterable[bytes | None]) -> None:
        """Returns only when the brokers have confirmed all of them."""
        with self._explained():
            for count, (key, message) in enumerate(zip(keys, messages, strict=True), start=1):
                self._client.produce(topic, message, key)
                if count % _MOST_AT_ONCE == 0:
                    self._flush()
            self._flush()

    def _flush(self) -> None:
        while self._client.flush(_POLL_SECONDS):
            self._stop.check()
        if self._failure:
            raise KettleError(f"{self._server} has not taken a message: {self._failure.str()}. {self._trouble}".strip())

    def _failed(self, error: Any, _: object) -> None:
        self._failure = self._failure or error

    def close(self) -> None:
        self._client.purge()
        self._client.flush(0)


class Consumer(_Client):
    """Commits nothing by itself."""

    def __init__(self, java: Mapping[str, str], log: Log, stop: Stop) -> None:
        super().__init__(confluent_kafka.Consumer, _OF_CONSUMERS | translated(java), log, stop)
        self._committed: set[Partition] = set()

    def subscribe(self, topics: Sequence[str]) -> None:
        with self._explained():
            self._client.subscribe(list(dict.fromkeys(topics)))

    def poll(self, most: int) -> list[Message]:
        """What arrives within a moment."""
        with self._explained():
            received = self._client.consume(min(most, _MOST_AT_ONCE), _POLL_SECONDS)
        self._stop.check()
        messages = []
        for each in received:
            if error := each.error():
                self._tolerate(error)
            else:
                place = each.topic(), each.partition(), each.offset()
                messages.append(Message(each.key(), each.value(), *place, each.timestamp()[1]))
        return messages

    def _tolerate(self, error: Any) -> None:
        if error.code() not in (KafkaError.UNKNOWN_TOPIC_OR_PART, KafkaError._MAX_POLL_EXCEEDED):
            raise KettleError(f"{self._server}: {error.str()}")
        self._log.basic(f"{self._server}: {error.str()}")

    def hold(self, messages: Sequence[Message]) -> None:
        """Have them delivered again unless they are committed. A group without an offset would start behind them."""
        starts = {(each.topic, each.partition): each.offset for each in reversed(messages)}
        if new := {partition: start for partition, start in starts.items() if partition not in self._committed}:
            self._commit(new)

    def commit(self, messages: Sequence[Message]) -> None:
        self._commit({(each.topic, each.partition): each.offset + 1 for each in messages})

    def _commit(self, positions: Mapping[Partition, int]) -> None:
        """If the partitions have gone to another consumer meanwhile, it goes on from their earlier offsets."""
        offsets = [TopicPartition(*partition, offset) for partition, offset in positions.items()]
        rebalanced = KafkaError.REBALANCE_IN_PROGRESS, KafkaError.ILLEGAL_GENERATION, KafkaError.UNKNOWN_MEMBER_ID
        with self._explained():
            try:
                self._client.commit(offsets=offsets, asynchronous=False)
                self._committed.update(positions)
            except KafkaException as error:
                if error.args[0].code() not in rebalanced:
                    raise
                self._log.minimal(f"Messages may be delivered again: {error.args[0].str()}")

    def close(self) -> None:
        self._client.close()
