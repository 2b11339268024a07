"""The forms that answers take: Carte's XML, and pages. In both, whatever a user has named stays text."""

import functools

import jinja2
from starlette.responses import HTMLResponse, Response

from pykitchen.core.errors import KettleError
from pykitchen.formats.carte.documents import Element, element, fragment


class Refusal(KettleError):
    """A request that is answered with ERROR, and with this HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def web_result(ok: bool, message: str = "", ticket: str = "") -> Element:
    return element("webresult", {"result": "OK" if ok else "ERROR", "message": message, "id": ticket})


def as_xml(root: Element, status: int = 200) -> Response:
    content = b'<?xml version="1.0" encoding="UTF-8"?>\n' + fragment(root)
    return Response(content, status, media_type="text/xml")


def as_page(template: str, status: int = 200, /, **values: object) -> Response:
    return HTMLResponse(_templates().get_template(template).render(values), status)


@functools.cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
