"""Oracle and SQL Server take the portable form."""

from pykitchen.db.keyed.dialect import Dialect


class OracleDialect(Dialect):
    has_auto_increment = False


class SQLServerDialect(Dialect):
    takes_zero_key = False
