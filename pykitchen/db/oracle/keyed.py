"""Oracle takes keyed statements in their portable form."""

from pykitchen.db.keyed.dialect import Dialect


class OracleDialect(Dialect):
    has_auto_increment = False
