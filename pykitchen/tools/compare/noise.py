"""Finds what is the same in all of Kettle's own runs. Only that can be asked of pykitchen."""

import re
from collections.abc import Sequence

import polars as pl

from pykitchen.tools.compare.rows import Detail, Rows, View

_LIKE_A_KEY = re.compile(r"(?:id|key|[_\W][tsp]k|seq|nr)'?$|^(?:id|[tsp]k)", re.IGNORECASE)


def steady_view(runs: Sequence[Rows]) -> View | None:
    """The most that can be compared. None if even the number of rows varies."""
    layout = runs[0].layout
    digests = {run.digest(layout.exact) for run in runs}
    if len(digests) == 1:
        return layout.exact
    if len({digest.rows for digest in digests}) > 1:
        return None
    alone = _each_column_alone(runs)
    return alone if _agree(runs, [alone])[0] else _together(runs, alone)


def is_rearranged(one: Rows, other: Rows, view: View) -> bool:
    """Whether each column by itself has the same values in both."""
    blind = (Detail.NOTHING,) * len(view)
    return all(_agree([one, other], [_but(blind, position, detail) for position, detail in enumerate(view)]))


def _agree(runs: Sequence[Rows], views: list[View]) -> list[bool]:
    return [len(set(digests)) == 1 for digests in zip(*(run.digests(views) for run in runs), strict=True)]


def _but(view: View, position: int, detail: Detail) -> View:
    return (*view[:position], detail, *view[position + 1 :])


def _each_column_alone(runs: Sequence[Rows]) -> View:
    """Clocks and random values show here."""
    view = runs[0].layout.exact
    blind = (Detail.NOTHING,) * len(view)
    for detail in (Detail.EXACT, Detail.TIMELESS, Detail.SHAPE, Detail.PRESENCE):
        open_columns = [position for position, each in enumerate(view) if each == detail]
        if open_columns:
            agreed = _agree(runs, [_but(blind, position, detail) for position in open_columns])
            for position, is_steady in zip(open_columns, agreed, strict=True):
                view = view if is_steady else _but(view, position, Detail(detail - 1))
    return view


def _together(runs: Sequence[Rows], alone: View) -> View:
    """Keys that follow a race are the same values on other rows. Columns join one by one, the likeliest keys last."""
    view = (Detail.NOTHING,) * len(alone)
    for position in _keys_last(runs[0]):
        tried = [_but(view, position, Detail(detail)) for detail in range(alone[position], Detail.NOTHING, -1)]
        agreed = _agree(runs, tried) if tried else []
        view = tried[agreed.index(True)] if any(agreed) else view
    return view


def _keys_last(rows: Rows) -> list[int]:
    first = rows.layout.cells(next(rows.blocks(), pl.Series(dtype=pl.String)))

    def likelihood(position: int) -> tuple[bool, bool, int]:
        is_whole = first.to_series(position).tail(-1).str.contains(r"^\s*-?\d+\s*$|^\\N$").all()
        return is_whole, bool(_LIKE_A_KEY.search(rows.layout.columns[position])), -position

    return sorted(range(first.width), key=likelihood)
