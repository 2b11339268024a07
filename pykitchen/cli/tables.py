"""Tables for the terminal. Their cells are text, never markup."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    rows = list(rows)
    columns = []
    for position, title in enumerate(titles):
        is_numeric = any(isinstance(row[position], int | float) for row in rows)
        columns.append(Column(_text(title), justify="right" if is_numeric else "left", overflow="fold"))
    result = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        result.add_row(*map(_text, row))
    return result


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    Console(width=None if sys.stdout.isatty() else 100_000).print(table(titles, rows))


def _text(value: object) -> Text:
    if value is None:
        return Text()
    if isinstance(value, int):
        return Text(f"{value:,}")
    if isinstance(value, float):
        return Text(f"{value:,.2f}")
    return Text(_CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value)))
