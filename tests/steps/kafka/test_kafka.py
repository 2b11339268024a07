"""Against the mock cluster that is built into librdkafka, which speaks Kafka's protocol on loopback."""

import uuid
from pathlib import Path

import confluent_kafka
import pytest
from lxml import etree

from pykitchen.net import kafka
from tests.net.conftest import Certificate
from tests.support.kettle import error, grid, rows, run, step, transformation, tuples
from tests.support.servers import free_port


@pytest.fixture(scope="module")
def brokers():
    host = confluent_kafka.Producer({"test.mock.num.brokers": 1, "log_level": 0})
    (broker,) = host.list_topics(timeout=30).brokers.values()
    yield f"{broker.host}:{broker.port}"


@pytest.fixture
def topic():
    return uuid.uuid4().hex


def producer(brokers, topic, **settings):
    usual = {"keyField": "key", "messageField": "message"}
    return step("KafkaProducerOutput", directBootstrapServers=brokers, topic=topic, **(usual | settings))


def consuming(brokers, topic, *inner, size, types={}):  # noqa: B006
    """A transformation whose consumer runs these steps, and gives the rows of its first."""
    called = transformation(step("RecordsFromStream"), *inner, path="inner.ktr")
    settings = {"directBootstrapServers": brokers, "topic": topic, "consumerGroup": topic, "transformationPath": called}
    consumer = step("KafkaConsumerInput", **settings, SUB_STEP="RecordsFromStream", batchSize=size, batchDuration=0)
    tree = etree.parse(path := transformation(consumer, step("RowsToResult")))
    element = tree.find("step")
    options = etree.SubElement(element, "advancedConfig")
    for name, value in {"auto.offset.reset": "earliest", "max.poll.records": "9", "ssl.key.password": ""}.items():
        etree.SubElement(options, "option", property=name, value=value)
    for part, kind in types.items():
        etree.SubElement(element, "OutputField", kafkaName=part, type=kind).text = part
    tree.write(path)
    return path


SAFE_STOP = step("Abort", abort_option="SAFE_STOP", row_threshold=0)


def committed(brokers, topic):
    """The offsets of the group, for the partitions that have one."""
    client = confluent_kafka.Consumer({"bootstrap.servers": brokers, "group.id": topic})
    partitions = [confluent_kafka.TopicPartition(topic, number) for number in range(4)]
    offsets = [each.offset for each in client.committed(partitions, timeout=30) if each.offset >= 0]
    client.close()
    return offsets


def test_messages_arrive_in_order_and_are_committed_batch_by_batch(brokers, topic):
    sent = [(7, f"é{number}") for number in range(5)]
    assert rows(grid("key:Integer, message", sent), producer(brokers, topic), batch_sizes=[2]) == sent
    got = tuples(run(consuming(brokers, topic, SAFE_STOP, size=3, types={"key": "Integer"})))
    assert [(row[0], row[1], row[2], row[4]) for row in got] == [(7, f"é{n}", topic, n) for n in range(3)]
    assert committed(brokers, topic) == [3]


def test_a_batch_that_fails_is_where_the_group_goes_on(brokers, topic):
    rows(grid("key, message", [(None, "a")]), producer(brokers, topic), batch_sizes=[7])
    failing = step("Abort", abort_option="ABORT_WITH_ERROR", message="No good")
    outcome = run(consuming(brokers, topic, failing, size=1))
    assert not outcome.ok and "No good" in "".join(outcome.errors)
    assert committed(brokers, topic) == [0]


def test_a_key_has_the_partition_that_java_gives_it(brokers, topic):
    """Kafka's own tests have murmur2("foobar") = -790332482 and murmur2("abc") = 479470107."""
    rows(grid("key, message", [("foobar", "1"), ("abc", "2")]), producer(brokers, topic), batch_sizes=[7])
    client = confluent_kafka.Consumer({"bootstrap.servers": brokers, "group.id": topic})
    ends = [client.get_watermark_offsets(confluent_kafka.TopicPartition(topic, n), timeout=30)[1] for n in range(4)]
    client.close()
    assert [number for number, end in enumerate(ends) if end] == [(-790332482 & 0x7FFFFFFF) % 4, 479470107 % 4]


def test_a_message_that_is_not_confirmed_fails_the_step(monkeypatch, topic):
    monkeypatch.setenv("PYKITCHEN_NETWORK_TIMEOUT", "1")
    assert "has not taken a message" in error(grid("message", ["a"]), producer(f"127.0.0.1:{free_port()}", topic))


def test_a_type_that_kafka_lacks_is_named(brokers, topic):
    assert "[message] is a Boolean" in error(grid("message:Boolean", ["Y"]), producer(brokers, topic))


def test_javas_properties(tmp_path, monkeypatch):
    certificate = Certificate(tmp_path, monkeypatch)
    jaas = 'org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="p w;";'
    java = {"sasl.jaas.config": jaas, "ssl.truststore.location": str(certificate.file), "max.request.size": "9"}
    properties = kafka.translated({**java, "enable.auto.commit": "true", "ssl.key.password": ""})
    assert properties.pop("ssl.ca.pem") == Path(certificate.file).read_text()
    assert properties == {"sasl.username": "u", "sasl.password": "p w;", "message.max.bytes": "9"}
