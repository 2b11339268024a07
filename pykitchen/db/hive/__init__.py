"""Hive, Impala and Spark's Thrift server."""

from pykitchen.db.databases import URL_ADDRESS, Database

DATABASE = Database(
    __name__,
    types=("HIVE", "HIVE2", "HIVEWAREHOUSE", "IMPALA", "IMPALASIMBA", "SPARKSIMBA"),
    session="session.Hive",
    names="names.HiveNames",
    schemes={"spark": "SPARKSIMBA"},
    url_forms=(rf"{URL_ADDRESS}/?(?P<database>(?:(?<=/)[^;]*)?)(?:;(?P<properties>.*))?",),
)
