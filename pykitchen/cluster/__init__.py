"""Runs what the files declare to be independent on the workers of a Dask cluster."""

import importlib.util
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from pykitchen.cluster.address import LOCAL, require_tls
from pykitchen.core.errors import MissingExtra

if TYPE_CHECKING:
    from pykitchen.engine.execution import Cluster


def connect(address: str, *, overlap: Iterable[str] = (), tls: bool = True) -> AbstractContextManager["Cluster"]:
    """The cluster of the scheduler at `address`, or for `local` a new one with a worker for each core.

    `overlap` names the entries whose rounds may run at once. Without `tls`, passwords may cross the network readable.
    """
    if address != LOCAL:
        require_tls(address, "scheduler", tls)
    if not importlib.util.find_spec("distributed"):
        raise MissingExtra("A cluster", "cluster")
    from pykitchen.cluster.client import connected

    return connected(address, overlap, tls)
