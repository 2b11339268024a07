"""The Java methods that expressions can call, on columns.

A signature reads `Class.name(parameters) -> type`. The function of a method that is not `static` gets its object first.
A parameter `Object` arrives as its text; one marked `?` may be null. `Class.new` is a constructor.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import polars as pl

from pykitchen.core.errors import BadRows, Failure, KettleError
from pykitchen.scripting.java.types import dtype_of
from pykitchen.values.exact import each_row

Body = Callable[..., pl.Series]


class Method(NamedTuple):
    parameters: tuple[str, ...]
    result: str
    is_static: bool
    body: Body
    """One without any parameter gets the count of rows."""


METHODS: dict[str, dict[str, list[Method]]] = defaultdict(lambda: defaultdict(list))
"""By class, then by name."""
CONSTANTS: dict[str, tuple[str, Any]] = {}
"""The type and value of each `Class.NAME`."""

_SIGNATURE = re.compile(r"(static )?([\w\[\]]+)\.(\w+)\((.*)\) -> (\S+)")


def on_columns(signature: str, body: Body) -> None:
    found = _SIGNATURE.fullmatch(signature)
    assert found, signature
    static, owner, name, parameters, result = found.groups()
    listed = tuple(parameters.split(", ")) if parameters else ()
    METHODS[owner][name].append(Method(listed, result, bool(static) or name == "new", body))


def on_values(signature: str, exact: Callable[..., Any], fast: Callable[..., pl.Series | None] | None = None) -> None:
    dtype = dtype_of(signature.rpartition(" ")[2])
    on_columns(signature, lambda *columns: each_row(columns, exact, dtype, fast))


def same(values: pl.Series) -> pl.Series:
    return values


def only_value(values: pl.Series) -> Any:
    """The value that all rows have, or None."""
    return values[0] if len(values) and (values == values[0]).all() else None


def by_setting(body: Callable[..., pl.Series]) -> Body:
    """For a function of a column and of single values, such as a mask, that may yet differ from row to row."""

    def alike(values: pl.Series, *settings: Any) -> pl.Series:
        try:
            return body(values, *settings)
        except BadRows:
            raise
        except KettleError as error:  # a malformed mask or pattern, which Java throws for these rows only
            raise BadRows([Failure(row, str(error)) for row in range(len(values))]) from None

    def grouped(values: pl.Series, *settings: pl.Series) -> pl.Series:
        firsts = [only_value(setting) for setting in settings]
        if None not in firsts:
            return alike(values, *firsts)
        frame = pl.DataFrame({f"s{n}": setting for n, setting in enumerate(settings)})
        groups = frame.with_row_index().group_by(frame.columns).agg("index")
        parts = []
        for *key, numbers in groups.rows():
            rows = pl.Series(numbers)
            with numbered(rows):
                parts.append(alike(values.gather(rows), *key))
        return pl.concat(parts).gather(groups["index"].explode().arg_sort())

    return grouped


@contextmanager
def numbered(rows: pl.Series) -> Iterator[None]:
    """For work on some rows: its failures get the numbers that they have in the whole."""
    try:
        yield
    except BadRows as bad:
        numbers = rows.to_list()
        raise BadRows([failure._replace(row=numbers[failure.row]) for failure in bad.failures]) from None
