"""SQLite."""

from pykitchen.db.databases import Database

DATABASE = Database(
    __name__,
    types=("SQLITE",),
    session="session.SQLite",
    names="names.SQLiteNames",
    keyed="keyed.SQLiteDialect",
    is_file=True,
    url_forms=(r"(?:file:)?(?P<database>[^?]*)(?:\?(?P<query>.*))?",),
    sqlalchemy_drivers={"sqlite": "SQLITE"},
)
