"""Finds what could still reach production once connections, files and mail lead to the copies."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.core.redaction import without_passwords
from pykitchen.core.variables import unresolved
from pykitchen.engine.call_tree import Use
from pykitchen.engine.effects import UNKNOWN
from pykitchen.model.connection import Connection
from pykitchen.tools.compare.survey import place_of

MAIL_TYPES = ("MAIL", "Mail")
"""The entry and the step, which are pointed at the sink."""

_REACHING_SQL = re.compile(
    r"\binto\s+(?:out|dump)file\b|\bcopy\b[^;]*?\b(?:to\s+e?'|program\b)|\blo_export\b|\bdblink|\battach\s+(?!partition)"
    r"|\bvacuum\b[^;]*\binto\b|\bcreate\s+(?:server|foreign|subscription|database\s+link)\b|\bload_extension\b"
    r"|\bxp_cmdshell\b|\bopen(?:query|rowset|datasource)\b|\butl_(?:file|http|smtp|mail)\b"
    r"|\b(?:into|update|from|join|table)\s+[\w.$#]+@\w",  # over one of Oracle's database links
    re.IGNORECASE,
)


class Reach(Flag):
    NOTHING = 0
    DISK = auto()
    NETWORK = auto()
    ANYWHERE = DISK | NETWORK
    FROM_A_SERVER = auto()
    """Through a database server that no sandbox of ours holds."""


class WayOut(NamedTuple):
    name: str
    """By which it can be allowed."""
    place: str
    what: str
    reach: Reach

    @classmethod
    def of(cls, use: Use, what: str, reach: Reach) -> "WayOut":
        return cls(use.part.name, place_of(use), what, reach)

    def __str__(self) -> str:
        return without_passwords(f"{self.place}: {self.what}")


def of_step(use: Use) -> Iterator[WayOut]:
    """Apart from its files and its SQL."""
    effects = use.effects
    if not use.settings:
        yield WayOut.of(use, "what it touches is not known", Reach.ANYWHERE)
    elif effects.anything:
        yield WayOut.of(use, "its script or template may touch anything", Reach.ANYWHERE)
    if effects.programs:
        yield WayOut.of(use, "it runs a program", Reach.ANYWHERE)
    if (effects.asks or effects.sends_to) and use.part.type not in MAIL_TYPES:
        yield WayOut.of(use, "it talks to another machine", Reach.NETWORK)
    node = use.part.node
    if effects.calls_elsewhere or node.flag("cluster") or node.get("run_configuration") not in ("", "Pentaho local"):
        yield WayOut.of(use, "it may run on another server", Reach.NETWORK)
    for why in use.unfollowed:
        yield WayOut.of(use, f"what it calls cannot be looked at ({why})", Reach.ANYWHERE)


def of_sql(use: Use, connection: str, reach: Reach, is_unprivileged: bool) -> Iterator[WayOut]:
    """On a server where the job `is_unprivileged`, SQL that nobody can read beforehand does no harm."""
    for sql in (*use.effects.queries, *use.effects.statements):
        if sql.connection != connection:
            continue
        if found := _REACHING_SQL.search(sql.text):
            yield WayOut.of(use, f"its SQL reaches beyond the database ({found[0].split()[0]})", reach)
        elif (sql.text == UNKNOWN or (sql.expand and unresolved(sql.text))) and not is_unprivileged:
            yield WayOut.of(use, "its SQL is known only at run time", reach)


def on_connect(place: str, connection: Connection, reach: Reach) -> Iterator[WayOut]:
    if found := _REACHING_SQL.search(f"{connection.attribute('SQL_CONNECT')};{connection.option('initSql')}"):
        what = f"its SQL on connecting reaches beyond the database ({found[0].split()[0]})"
        yield WayOut(connection.name, place, what, reach)


class Guard:
    """Decides whether a run may start."""

    def __init__(self, why_no_sandbox: str, allowed: Collection[str]) -> None:
        self._why_no_sandbox = why_no_sandbox
        """Empty if there is one."""
        self._allowed = {name.lower() for name in allowed}
        self._found: dict[WayOut, None] = {}
        self.uses_other_servers = False
        """The user has named some, for the copies or as test databases."""

    def add(self, ways: Iterator[WayOut] | Sequence[WayOut]) -> None:
        self._found |= dict.fromkeys(ways)

    @property
    def allowed(self) -> list[WayOut]:
        return [way for way in self._found if way.name.lower() in self._allowed]

    @property
    def cut(self) -> Reach:
        """What the sandbox holds back."""
        if self._why_no_sandbox:
            return Reach.NOTHING
        needs_network = self.uses_other_servers or any(Reach.NETWORK in way.reach for way in self.allowed)
        return Reach.DISK if needs_network else Reach.ANYWHERE

    @property
    def held_back(self) -> list[WayOut]:
        return [way for way in self._found if way.reach in self.cut and way.name.lower() not in self._allowed]

    def check(self) -> None:
        open_ways = [way for way in self._found if way.reach not in self.cut and way.name.lower() not in self._allowed]
        if not open_ways:
            return
        why = self._why_no_sandbox or "The run needs the network, or a server that is outside it."
        remedy = f"No sandbox can hold them back: {why}\nTo let one act for real, in each run, give --allow NAME."
        listed = (f"  {way}" for way in open_ways)
        raise KettleError("\n".join(["Nothing was run, since these could reach production:", *listed, remedy]))
