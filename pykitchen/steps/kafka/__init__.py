"""Steps for Kafka. They need the extra "kafka"."""

TYPES = {
    "KafkaProducerOutput": "producer.KafkaProducer",
}
