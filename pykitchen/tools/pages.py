"""Renders the HTML and SVG templates. Everything from users' files is escaped."""

import base64
import functools
import hashlib
import re

import jinja2
from markupsafe import Markup

from pykitchen.core.redaction import without_passwords


@functools.cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_without_passwords,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["initials"] = _initials
    environment.filters["script_hash"] = _script_hash
    return environment


def _initials(kind: str) -> str:
    """Up to three letters for a type: `TFO` for `TextFileOutput`."""
    capitals = re.findall("(?<![A-Z])[A-Z]", kind[:1].upper() + kind[1:])
    return "".join(capitals[:3])


def _script_hash(script: str) -> str:
    """With it, a page's security policy allows this script and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _without_passwords(value: object) -> object:
    """Each value by itself, before it is escaped. On the whole page it would take markup for part of a password."""
    return without_passwords(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def render(template: str, package: str = __package__, /, **values: object) -> str:
    return _environment(package).get_template(template).render(values)
