"""Looks for the tables and columns that steps and entries name. No row is read."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.core.redaction import redacted
from pykitchen.core.variables import unresolved
from pykitchen.db import sql_reach
from pykitchen.db.session import Session
from pykitchen.db.table import NoSuchColumn
from pykitchen.engine.call_tree import Use
from pykitchen.engine.effects import UNKNOWN, TableName

_DEFINING = re.compile(r"\b(create|alter|rename|attach)\b|\bselect\b[^;]*\binto\b", re.IGNORECASE)
_SELECT = re.compile(r"[\s(]*(select|with)\b", re.IGNORECASE)
_NOT_THERE = re.compile(
    r"(relation|column|table|view)\b.* (does not|doesn't) exist|no such (table|column)|unknown (column|table)"
    r"|invalid (object name|column name|identifier)|(table|column)\b.* (not found|unknown)",
    re.IGNORECASE,
)
"""Other errors may come from putting the query inside another."""


class Wanted(NamedTuple):
    """A table with some of its columns, or else a query."""

    file: str
    part: str
    table: TableName | None = None
    columns: tuple[str, ...] = ()
    query: str = ""


class Missing(NamedTuple):
    file: str
    part: str
    message: str


def names_made(uses: Iterable[Use]) -> set[str]:
    """The words, in lower case, of the SQL with which a job makes or alters tables. Those need not exist yet."""
    statements = (sql.text for use in uses for sql in (*use.effects.statements, *use.effects.queries))
    return {word for text in statements if _DEFINING.search(text) for word in re.findall(r"[\w$#]+", text.lower())}


def wanted(use: Use, connection: str, made: set[str]) -> Iterator[Wanted]:
    """What it needs on this connection, as far as the names are known."""
    file = str(use.definition.file)
    for table, columns in use.effects.requires.items():
        if table.connection == connection and table.name and _is_known(str(table)) and _bare(table.name) not in made:
            yield Wanted(file, use.part.name, table, tuple(name for name in columns if name and _is_known(name)))
    for sql in use.effects.queries:
        if sql.connection == connection and _is_known(sql.text) and not sql.may_write:
            read, _ = sql_reach.tables(sql.text)
            if made.isdisjoint(map(_bare, read)):
                yield Wanted(file, use.part.name, query=sql.text)


def _is_known(text: str) -> bool:
    return UNKNOWN not in text and not unresolved(text)


def _bare(table: str) -> str:
    return table.rpartition(".")[2].strip('"`[]').lower()


def among(wishes: Iterable[Wanted], session: Session) -> list[Missing]:
    found = []
    for wish in wishes:
        faults = _of_table(wish.table, wish.columns, session) if wish.table else _of_query(wish.query, session)
        found += [Missing(wish.file, wish.part, redacted(fault)) for fault in faults]
    return found


def _of_table(name: TableName, columns: Iterable[str], session: Session) -> Iterator[str]:
    try:
        table = session.table(name.schema, name.name)
    except KettleError as error:
        yield _first_line(error)
        return
    for column in dict.fromkeys(columns):
        try:
            session.column(table, column)
        except NoSuchColumn as error:
            yield str(error)


def _of_query(sql: str, session: Session) -> Iterator[str]:
    """The server resolves its names, in a query around it that can give no row."""
    syntax = session.syntax
    statements = syntax.statements("".join(text if kind != "comment" else " " for kind, text in syntax.pieces(sql)))
    if len(statements) != 1 or not _SELECT.match(statements[0]):
        return
    without_parameters = "NULL".join(syntax.split(statements[0], "?"))
    try:
        with session.attempt():
            session.fields_of(f"({session.native(without_parameters)}) checked")
    except KettleError as error:
        if _NOT_THERE.search(_first_line(error)):
            yield _first_line(error)


def _first_line(error: KettleError) -> str:
    return str(error).partition("\n")[0]
