"""Kettle's fields as Avro and Parquet store them."""
