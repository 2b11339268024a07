"""Finds what an order names. The server does so to answer with its name or its fault, and the run does so again."""

import posixpath
from contextlib import suppress

from pykitchen import storage
from pykitchen.core import system
from pykitchen.core.errors import LoadError
from pykitchen.formats.carte.orders import Order
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.library import Library
from pykitchen.model.repository import Repository, normalized


def library_for(order: Order) -> Library:
    """As in Carte, what has been posted runs even without its caller's repository."""
    if not order.repository:
        return Library()
    with suppress(*[LoadError] if order.upload else []):
        return Library(Repository.named(order.repository.name))
    return Library()


def load(order: Order, library: Library) -> Job | Transformation:
    kind: type[Job | Transformation] = Job if order.kind == Job.kind else Transformation
    if library.repository and not order.upload:
        return library.load_named(kind, *posixpath.split(normalized(order.file)))
    file = storage.locate(order.file if order.upload else system.properties().expand(order.file))
    definition = library.load_as(kind, file)
    if library.repository:
        return library.load_as(kind, file, normalized(definition.header.get("directory")))
    return definition


def is_missing(error: Exception) -> bool:
    return isinstance(error, LoadError)
