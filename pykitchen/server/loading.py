"""Finds what an order names. The server does so to answer with its name or its fault, and the run does so again."""

from pykitchen import repositories, storage
from pykitchen.core import system
from pykitchen.core.errors import LoadError
from pykitchen.formats.carte.orders import Order
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.library import Library
from pykitchen.model.repository import NotInRepository, Place, UnknownRepository
from pykitchen.storage.address import normal


class Missing(LoadError):
    """The order names a file, or a repository, that is not there. The message is Carte's."""


def library_for(order: Order) -> Library:
    """As in Carte, what has been posted runs even if the server does not know its caller's repository."""
    login = order.repository
    if login is None:
        return Library()
    try:
        return Library(repositories.open_repository(login.name, login.user, login.password))
    except UnknownRepository:
        if order.upload:
            return Library()
        raise Missing(f"Unable to find repository: {login.name}") from None


def load(order: Order, library: Library) -> Job | Transformation:
    kind: type[Job | Transformation] = Job if order.kind == Job.kind else Transformation
    if order.upload:
        posted = library.load_as(kind, storage.locate(order.file))
        folder = normal(posted.header.get("directory")) if library.repository else None
        return library.load_as(kind, posted.file, folder)
    place = _place(order.file, kind.suffix, library)
    if place is None or not place.file.exists():
        raise Missing(f"Unable to find {order.kind}: {order.file}")
    return library.load_as(kind, *place)


def _place(name: str, suffix: str, library: Library) -> Place | None:
    if library.repository is None:
        return Place(storage.locate(system.properties().expand(name)))
    try:
        return library.repository.named(normal(name), suffix)
    except NotInRepository:
        return None
