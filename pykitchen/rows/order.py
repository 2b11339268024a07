"""The order of the rows of one batch, by the `order_key` of its key columns."""

import math
from collections.abc import Sequence

import polars as pl

from pykitchen.rows.matching import named_keys
from pykitchen.values.batch import Batch
from pykitchen.values.exact import over
from pykitchen.values.keys import order_key

_LEAST_TO_PACK = 1024


def key_frame(batch: Batch, keys: Sequence[int]) -> pl.DataFrame:
    """The order keys of the columns at these positions, named `k0`, `k1` and so on."""
    return named_keys((order_key(batch[position]) for position in keys), len(batch))


def sort_order(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.Series:
    """The stable order of rows. Nulls come first, and last when descending."""
    down = list(descending) or [False]
    packed = _packed(keys, down) if keys.width > 1 and len(keys) > _LEAST_TO_PACK else None
    if packed is None:
        order = pl.arg_sort_by(keys.columns, descending=down, nulls_last=down, maintain_order=True)
        return keys.select(order).to_series()
    pieces = keys.with_row_index().iter_slices(1 << 16)
    numbers = pl.concat(piece.select(packed) for piece in pieces).to_series()
    return over(numbers.sort(), lambda number: (number % len(keys)).cast(pl.UInt32))


def _packed(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.Expr | None:
    """Whole-number keys and the row's position as the digits of one number, which sorts five times as fast."""
    if not all(dtype.is_integer() for dtype in keys.dtypes):
        return None
    extremes = zip(keys.columns, descending, keys.min().row(0), keys.max().row(0), strict=True)
    # The digit 0 stands for null.
    places = [(name, down, least, most - least + 2) for name, down, least, most in extremes if least is not None]
    numbers = len(keys) * math.prod(base for *_, base in places)
    if numbers >= 2**127:
        return None
    whole = pl.Int64 if numbers < 2**63 and pl.Int128 not in keys.dtypes else pl.Int128
    packed = pl.lit(0, whole)
    for name, down, least, base in places:
        digit = (pl.col(name).cast(whole) - pl.lit(least, whole) + 1).fill_null(0)
        if down:
            digit = pl.lit(base - 1, whole) - digit
        packed = packed * pl.lit(base, whole) + digit
    return packed * len(keys) + pl.col("index")


def sorted_batch(batch: Batch, keys: Sequence[int]) -> Batch:
    order = sort_order(key_frame(batch, keys), directions(batch, keys))
    if order.is_sorted():
        return batch
    return Batch(batch.fields, batch.frame.rechunk()).take(order)  # one chunk gathers far faster


def directions(batch: Batch, keys: Sequence[int]) -> list[bool]:
    """Whether each key is descending."""
    return [batch.fields[key].descending for key in keys] or [False]
