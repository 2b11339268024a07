"""SQL Server takes keyed statements in their portable form."""

from pykitchen.db.keyed.dialect import Dialect


class SQLServerDialect(Dialect):
    takes_zero_key = False
