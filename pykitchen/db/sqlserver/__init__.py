"""SQL Server."""

from pykitchen.db.databases import URL_ADDRESS, Database, Extra

DATABASE = Database(
    __name__,
    types=("MSSQL", "MSSQLNATIVE"),
    session="session.SQLServer",
    names="names.SQLServerNames",
    keyed="keyed.SQLServerDialect",
    extra=Extra("mssql", driver="pymssql", purpose="SQL Server"),
    schemes={"jtds": "MSSQL", "sqlserver": "MSSQLNATIVE"},
    url_forms=(rf"(?:sqlserver:)?{URL_ADDRESS}(?:/(?P<database>[^;]*))?(?:;(?P<properties>.*))?",),
    options_sign=";",
    database_option="databaseName",
    has_catalogs=True,
    beyond_driver=r"\]: (Adaptive Server|TDS server) connection failed",  # before any word, as under TLS 1.0
)
