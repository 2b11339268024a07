"""PostgreSQL and its relatives."""

from pykitchen.db.databases import URL_ADDRESS, Database

DATABASE = Database(
    __name__,
    types=("POSTGRESQL", "GREENPLUM", "KINGBASEES"),
    session="session.PostgreSQL",
    names="names.PostgreSQLNames",
    keyed="keyed.PostgreSQLDialect",
    ports={"POSTGRESQL": 5432, "GREENPLUM": 5432, "KINGBASEES": 54321},
    schemes={"kingbase": "KINGBASEES", "kingbase8": "KINGBASEES", "pivotal": "GREENPLUM"},
    url_forms=(rf"greenplum:{URL_ADDRESS}(?:;(?P<properties>.*))?",),
    sqlalchemy_drivers=dict.fromkeys(("postgresql", "postgres", "postgresql+psycopg2"), "POSTGRESQL"),
    options_sign="?",
    inherits_options={"GREENPLUM": "POSTGRESQL"},
    heeds_case=("POSTGRESQL", "GREENPLUM"),
)
