"""SQL Server."""

from pykitchen.db.databases import URL_ADDRESS, Database, Extra

_NO_WORD_FROM_SERVER = r"\]: ((Unexpected EOF|Read from the server).*)?\w+ [Ss]erver connection failed"
"""As when it has only TLS 1.0. What a server says of a password would stand first."""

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
    beyond_driver=_NO_WORD_FROM_SERVER,
)
