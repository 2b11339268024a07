"""How Redshift spells SQL."""

from pykitchen.db.postgresql.names import PostgreSQLNames
from pykitchen.db.sql_text import Syntax


class RedshiftNames(PostgreSQLNames):
    syntax = Syntax(backslash_escapes=True, dollar_quotes=True)
