"""The services that are sent a job or transformation, and put it on the list."""

import html
from dataclasses import replace
from typing import NamedTuple

from starlette.responses import Response

from pykitchen import storage
from pykitchen.core.errors import LoadError
from pykitchen.formats.carte import orders
from pykitchen.formats.carte.orders import Order
from pykitchen.model import xml
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.library import Library
from pykitchen.server import uploads
from pykitchen.server.loading import load
from pykitchen.server.register import Ticket
from pykitchen.server.services.asking import Asked, aside


class _Posting(NamedTuple):
    order: Order
    name: str
    file: str


async def register(asked: Asked) -> Response:
    ticket = await _listed_alone(asked)
    return asked.ok(_confirmation(ticket), ticket.id)


async def add(asked: Asked) -> Response:
    """The older twin of `register`, whose message Carte escapes twice."""
    ticket = await _listed_alone(asked)
    message = _confirmation(ticket)
    return asked.ok(html.escape(message).replace("&#x27;", "&#39;") if asked.wants_xml else message, ticket.id)


async def register_package(asked: Asked) -> Response:
    """A zip of a file and of all that it calls."""
    kind = Job.kind if asked.get("type").lower() == "job" else Transformation.kind
    top = asked.required("load")
    archive = await asked.request.body()
    posting = await aside(lambda: _of_archive(asked, kind, top, archive))
    return asked.ok(posting.order.file, asked.dispatcher.register.add(*posting).id)


async def _listed_alone(asked: Asked) -> Ticket:
    body = await asked.request.body()
    return asked.dispatcher.register.add(*await aside(lambda: _of_document(asked, body)))


def _confirmation(ticket: Ticket) -> str:
    if ticket.kind == Job.kind:
        return f"Job '{ticket.name}' was added to the list with id {ticket.id}"
    return f"Transformation '{ticket.name}' was added to Carte with id {ticket.id}"


def _of_document(asked: Asked, body: bytes) -> _Posting:
    kind = asked.kind
    root = xml.parse(body, "What was posted")
    node = root.first(kind)
    if root.tag != f"{kind}_configuration" or not node.children:
        raise LoadError(f"What was posted is no <{kind}_configuration> with a <{kind}> in it")
    order = replace(orders.read(kind, root.first(orders.tag_of(kind))), stands_alone=True)
    suffix = Job.suffix if kind == Job.kind else Transformation.suffix
    name = uploads.file_name(node.get("name") or node.get("info/name") or kind, suffix)
    return _kept(asked, order, {name: xml.serialized(node)}, name)


def _of_archive(asked: Asked, kind: str, top: str, archive: bytes) -> _Posting:
    """What `kitchen -export` writes has no configuration, and runs with the defaults."""
    files = uploads.unpacked(archive, asked.dispatcher.limits)
    top = uploads.inside(top)
    if top not in files:
        raise LoadError(f"The posted archive has no [{top}]")
    configuration = files.pop(orders.IN_ARCHIVE, None)
    order = orders.read(kind, xml.parse(configuration, orders.IN_ARCHIVE) if configuration else xml.ABSENT)
    return _kept(asked, replace(order, repository=None), files, top)


def _kept(asked: Asked, order: Order, files: dict[str, bytes], top: str) -> _Posting:
    folder = asked.dispatcher.uploads.keep(files)
    order = replace(order, file=storage.LocalFile(folder / top).url, upload=folder.name)
    definition = load(order, Library())
    return _Posting(order, definition.name, str(definition.file))
