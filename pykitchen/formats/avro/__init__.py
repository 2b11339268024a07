"""Avro: schemas, encoding and decoding."""
