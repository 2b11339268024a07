"""Steps for Kafka. They need the extra "kafka"."""

TYPES = {
    "KafkaConsumerInput": "consumer.KafkaConsumer",
    "KafkaProducerOutput": "producer.KafkaProducer",
}
