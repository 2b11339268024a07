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
    numeric = [bool(rows) and isinstance(rows[0][n], int | float) for n in range(len(titles))]
    columns = (
        Column(_text(t), justify="right" if n else "left", overflow="fold")
        for t, n in zip(titles, numeric, strict=True)
    )
    result = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        result.add_row(*map(_text, row))
    return result


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    Console(width=None if sys.stdout.isatty() else 100_000).print(table(titles, rows))


def _text(value: object) -> Text:
    text = f"{value:,}" if isinstance(value, int) else f"{value:,.2f}" if isinstance(value, float) else str(value)
    return Text(_CONTROL.sub(lambda found: repr(found[0])[1:-1], text))
