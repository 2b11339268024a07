"""Redshift."""

from pykitchen.db.databases import Database

DATABASE = Database(
    __name__,
    types=("REDSHIFT",),
    session="session.Redshift",
    names="names.RedshiftNames",
    ports={"REDSHIFT": 5439},
    options_sign="?",
    inherits_options={"REDSHIFT": "POSTGRESQL"},
)
