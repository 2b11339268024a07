"""Firebird, through its SQLAlchemy dialect."""

from pykitchen.db.databases import Database, Extra

DATABASE = Database(
    __name__,
    types=("FIREBIRD",),
    session="session.Firebird",
    names="names.FirebirdNames",
    extra=Extra("firebird", driver="sqlalchemy_firebird", purpose="Firebird"),
    ports={"FIREBIRD": 3050},
    schemes={"firebirdsql": "FIREBIRD"},
    options_sign="?",
)
