"""For the Avro steps."""
