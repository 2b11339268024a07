"""DB2, through its SQLAlchemy dialect."""

from pykitchen.db.databases import Database, Extra

DATABASE = Database(
    __name__,
    types=("DB2",),
    session="session.DB2",
    names="names.DB2Names",
    extra=Extra("db2", driver="ibm_db_sa", purpose="DB2"),
    ports={"DB2": 50000},
)
