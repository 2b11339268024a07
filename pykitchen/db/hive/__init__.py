"""Hive, Impala and Spark's Thrift server."""
