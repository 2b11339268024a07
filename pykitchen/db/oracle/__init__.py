"""Oracle."""

from pykitchen.db.databases import Database, Extra

DATABASE = Database(
    __name__,
    types=("ORACLE",),
    session="session.Oracle",
    names="names.OracleNames",
    keyed="keyed.OracleDialect",
    extra=Extra("oracle", driver="oracledb", purpose="Oracle"),
    url_forms=(r"(?:thin|oci8?):(?:(?P<user>[^/@]+)/(?P<password>.*))?@(?P<database>[^?]+)(?:\?(?P<query>.*))?",),
)
