"""Matches stand side by side by position. This finds those that would then stand beside another parent's."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from pykitchen.formats.json.path import Containers, Documents, Only, Path


class Mismatch(NamedTuple):
    """Two paths, by their positions, that find unequally much in one of the parents that they share."""

    one: int
    other: int


def mismatches(documents: Documents, paths: Sequence[Path]) -> dict[int, Mismatch]:
    """By the position of the document."""
    branches: dict[Path, int] = {}
    for position, path in enumerate(paths):
        branches.setdefault(documents.last_branching(path), position)
    found: dict[int, Mismatch] = {}
    for one, other in itertools.combinations(branches, 2):
        parent = _shared(one, other)
        if not documents.last_branching(parent):
            continue
        ones = documents.counts(parent, one)
        others = documents.counts(parent, other)
        if ones == others:
            continue
        for document, (start, end) in enumerate(itertools.pairwise(documents.matches(parent).bounds)):
            if _is_crossed(ones[start:end], others[start:end]):
                found.setdefault(document, Mismatch(branches[one], branches[other]))
    return found


def _shared(one: Path, other: Path) -> Path:
    """Their common start. What `..` gives are no parents, since they hold each other."""
    shared = []
    for move, other_move in zip(one, other, strict=False):
        if move != other_move:
            break
        shared.append(move)
    while shared and isinstance(shared[-1], Containers | Only):
        shared.pop()
    return tuple(shared)


def _is_crossed(ones: list[int], others: list[int]) -> bool:
    """Where no parent has matches of both paths, as in `[{"key": 1}, {"value": 2}]`, the position is all there is."""
    return ones != others and sum(ones) == sum(others) and any(map(min, ones, others))
