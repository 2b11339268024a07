"""What a step's or entry's text and effects suggest about its needs. They are for people; no run depends on them."""

import re
from collections.abc import Iterator

from pykitchen import storage
from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables
from pykitchen.db import sql_reach
from pykitchen.engine.effects import UNKNOWN, Effects
from pykitchen.model.definitions import Definition, Part
from pykitchen.model.xml import Node

_WINDOWS_PATH = re.compile(r"(?:file:/+)?[A-Za-z]:[\\/].*|\\\\[\w.$-]+\\[\w$].*")
_CMD_SCRIPT = re.compile(r"\.(bat|cmd|exe|ps1)\b|^\s*@echo\s|%~dp0", re.IGNORECASE | re.MULTILINE)


def texts(definition: Definition, part: Part) -> list[str]:
    """All the text of the part and of its connection, less passwords."""
    name = part.node.get("connection")
    connections = [node for node in definition.root.all("connection") if node.get("name") == name] if name else []
    found: list[str] = []
    pending: list[Node] = [part.node, *connections]
    for node in pending:
        if node.children:
            pending += node.children
        elif len(node.text) > 3 and ("pass" not in node.tag or node.text.startswith("${")):
            found.append(node.text)
    return found


def tables(effects: Effects) -> tuple[set[str], set[str]]:
    """Those that it is known to read, and those that it is known to write."""
    read = {str(table) for table in effects.reads_tables if table.name not in ("", UNKNOWN)}
    written = {str(table) for table in effects.writes_tables if table.name not in ("", UNKNOWN)}
    for sql in (*effects.queries, *effects.statements):
        read_by_sql, written_by_sql = sql_reach.tables(sql.text)
        read |= read_by_sql
        written |= written_by_sql
    return read, written


def windows_needs(effects: Effects, texts: list[str], variables: Variables) -> Iterator[str]:
    if effects.programs and any(map(_CMD_SCRIPT.search, texts)):
        yield "It seems to run a Windows command"
    for text in texts:
        try:
            if _WINDOWS_PATH.fullmatch(path := variables.expand(text)):
                storage.locate(path)
        except KettleError as error:
            yield str(error)


def enterprise_options(definition: Definition) -> Iterator[str]:
    """Options of a job that only Kettle's Enterprise Edition acts on."""
    groups = [group for group in definition.root.all("attributes/group") if group.get("name") == "JobRestart"]
    options = [option for group in groups for option in group.all("attribute")]
    if any(option.get("key") == "UniqueConnections" and option.flag("value") for option in options):
        yield "The job is not one database transaction: as in Kettle's Community Edition, each entry commits by itself"
    if definition.root.get("checkpoint-log-table/table"):
        yield "Checkpoints are not kept, as in Kettle's Community Edition. Use -resume to go on after a failure."
