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
    beyond_driver=r"DPY-(3001|3010|3012|3015|3040)\b",  # native encryption, 11g, character sets, old password verifiers
)
