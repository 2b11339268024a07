"""A batch of writes, one a row, that is ready to be sent."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from pykitchen.core.errors import Failure

Send = Callable[[range], object]
"""Writes some consecutive rows of a batch that has been made ready."""
InTurn = Callable[[range, bool], Failure | None]
"""Writes them a statement each, up to the first that is refused, and gives that one. No row is sent twice.

If the flag says that the step is going on, the transaction is then as it was before that row.
"""


class Swept(NamedTuple):
    """What has become of some rows that went in one round trip, a statement each."""

    rows: range
    refused: list[Failure]


Sweep = Callable[[range], Swept | None]
"""Writes as many of them as fit in a round trip, and goes on behind those that are refused. No row is sent twice.

None if the server cannot do that, and nothing is written.
"""


class Traces(IntEnum):
    """What may remain of a write that has been undone."""

    NONE = 0
    KEYS = 1
    """Generated keys are used up."""
    ANY = 2


class Writes(NamedTuple):
    in_turn: InTurn
    together: Send | None = None
    """A quicker way, if there is one that has the same effect as long as no row is refused."""
    traces: Traces = Traces.ANY
    sweep: Sweep | None = None
    prefers_sweep: bool = False
    """It is quicker than `in_turn` even if no row is refused."""
