"""Results whose fields are told by the values of their first rows, however many bytes those have."""

import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence

from pykitchen.core import system
from pykitchen.db.session import FETCH_ROWS, Cells, Row
from pykitchen.values import sizes
from pykitchen.values.fields import Field


class _Pickler(pickle.Pickler):
    dispatch_table = {memoryview: lambda view: (bytes, (view.tobytes(),))}


def typed_by_first_rows(
    parts: Iterator[Sequence[Row]], fields_of: Callable[[Sequence[Row]], Sequence[Field]]
) -> Iterator[Cells]:
    """There is at least one part. If the first `FETCH_ROWS` take several, those wait in a file."""
    rows = next(parts)
    if len(rows) >= FETCH_ROWS or sizes.weight(rows) < sizes.GATHERED_BYTES:
        fields = fields_of(rows)
        yield Cells(fields, rows)
    else:
        with tempfile.TemporaryFile(dir=system.setting("java.io.tmpdir")) as waiting:
            samples: list[Row] = []
            count = 0
            while rows:
                _Pickler(waiting).dump(rows)
                count += 1
                samples += map(_shortened, rows)
                rows = next(parts, ()) if len(samples) < FETCH_ROWS else ()
            fields = fields_of(samples[:FETCH_ROWS])
            waiting.seek(0)
            for _ in range(count):
                yield Cells(fields, pickle.load(waiting))
    for rows in parts:
        yield Cells(fields, rows)


def _shortened(row: Row) -> Row:
    return tuple(cell[:1] if isinstance(cell, str | bytes) else cell for cell in row)
