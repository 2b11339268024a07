"""How PostgreSQL spells SQL."""

import re

from pykitchen.db.keywords import RESERVED
from pykitchen.db.names import Names
from pykitchen.db.postgresql.escapes import ESCAPES
from pykitchen.db.sql_text import Syntax

_RESERVED = RESERVED | frozenset(
    """
    action array at avg begin cast class comment condition count cursor data database date day degree depth domain
    element end file filter function hour identity input language last length level local location max member method
    min minute mode module month name new next number object offset old only open operation operator options output
    owner parameter partition password path position power public ref result role scale scope second section sequence
    session size source space start state sum system text time timestamp type usage value window work year zone
    """.split()  # noqa: SIM905
)
"""Kettle also quotes those that the standard only sets aside."""


class PostgreSQLNames(Names):
    syntax = Syntax(dollar_quotes=True)
    escapes = ESCAPES
    reserved = _RESERVED
    reserved_case = staticmethod(str.lower)

    def _folded(self, name: str) -> str:
        return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), name)
