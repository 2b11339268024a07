"""Renders the HTML and SVG templates. Everything from users' files is escaped."""

import functools
import re

import jinja2

from pykitchen.core.redaction import without_passwords


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["initials"] = _initials
    return environment


def _initials(kind: str) -> str:
    """Up to three letters for a type: `TFO` for `TextFileOutput`."""
    capitals = re.findall("(?<![A-Z])[A-Z]", kind[:1].upper() + kind[1:])
    return "".join(capitals[:3])


def render(template: str, **values: object) -> str:
    return without_passwords(_environment().get_template(template).render(values))
