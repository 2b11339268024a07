"""Any database that has a SQLAlchemy dialect."""

from pykitchen.db.databases import Database

DATABASE = Database(
    __name__,
    types=("SQLALCHEMY",),
    session="session.Generic",
    names="names.GenericNames",
)
