"""Remembers which files have passed compare, so that `adopt --only-compared` can tell when one has changed."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from pykitchen import storage
from pykitchen.core.errors import KettleError
from pykitchen.core.version import VERSION
from pykitchen.model import xml
from pykitchen.model.definitions import Definition
from pykitchen.watchers.history import store

FORMAT = 1


def record(definitions: Sequence[Definition]) -> None:
    """The top-level file comes first, then all that it calls."""
    path = _record_of(definitions[0])
    path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.parent.mkdir(0o700, exist_ok=True)
    digests = {definition.file.url: _digest(definition.root) for definition in definitions}
    content = {"version": FORMAT, "pykitchen": VERSION, "top": definitions[0].file.url, "files": digests}
    with storage.LocalFile(path).replace() as stream:
        stream.write(json.dumps(content, indent=1).encode())


def forget(top: Definition) -> None:
    _record_of(top).unlink(missing_ok=True)


def has_passed(definitions: Sequence[Definition]) -> bool:
    """Whether these very files passed, and the others that passed with them are as they were."""
    try:
        content = json.loads(_record_of(definitions[0]).read_bytes())
        if content["version"] != FORMAT:
            return False
        present = {definition.file.url: _digest(definition.root) for definition in definitions}
        for url in content["files"].keys() - present.keys():
            if url.startswith("file:"):
                present[url] = _digest(xml.parse(storage.locate(url).read_bytes(), url))
        return all(content["files"].get(url) == digest for url, digest in present.items())
    except (KettleError, OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def _record_of(top: Definition) -> Path:
    return store.folder() / "compared" / f"{hashlib.sha256(top.file.url.encode()).hexdigest()[:32]}.json"


def _digest(root: xml.Node) -> str:
    return hashlib.sha256(json.dumps(root).encode()).hexdigest()
