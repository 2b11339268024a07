"""The guard that keeps the entries that delete from the wrong place."""

import re

from pykitchen.api import File, KettleError, locate
from pykitchen.core.variables import Variables, unresolved
from pykitchen.toolkit.files.finding import (
    not_root,
)


def doomed(written: str, variables: Variables, wholly: bool = False) -> File:
    """The place to delete in, unless a variable has failed to say where that is.

    wholly: all that is there goes, so a blank variable must not widen `/data/${DAY}` to `/data`.
    """
    name = variables.expand(written)
    parts = re.split(r"[/\\]", written)
    needed = parts if wholly else parts[:1]
    blank = [part for part in needed if part and not variables.expand(part).strip()]
    if missing := unresolved(name):
        raise KettleError(f"Nothing is deleted at [{written}]: the variable {missing[0]} is not set")
    if blank:
        raise KettleError(f"Nothing is deleted at [{written}]: {blank[0]} is empty")
    return not_root(locate(name))
