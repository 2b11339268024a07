"""What SSH and FTPS servers showed at first contact, in a file of OpenSSH's format."""

import base64
import hashlib
import hmac
import threading
from pathlib import Path
from typing import NamedTuple

from pykitchen.core import system
from pykitchen.core.errors import KettleError

_writing = threading.Lock()


class Known(NamedTuple):
    kind: str
    key: str
    comment: str = ""


def path() -> Path:
    given = system.setting("PYKITCHEN_KNOWN_HOSTS")
    return system.working_folder() / given if given else system.kettle_folder() / "known_hosts"


def of(host: str, file: Path | None = None) -> list[Known]:
    """The host's lines, the latest last."""
    file = file or path()
    text = file.read_text(errors="replace") if file.exists() else ""
    lines = [line.split(maxsplit=3) for line in text.splitlines() if not line.startswith("#")]
    return [Known(*words[1:]) for words in lines if len(words) > 2 and _names(words[0], host)]


def add(host: str, known: Known) -> None:
    try:
        path().parent.mkdir(parents=True, exist_ok=True)
        with _writing, path().open("a") as file:
            file.write(f"\n{host} {' '.join(known).strip()}\n")
    except OSError as error:
        raise KettleError(
            f"The key of {host} cannot be remembered in {path()}: {error.strerror}. "
            "Set PYKITCHEN_KNOWN_HOSTS to a file that can be written."
        ) from None


def how_to_forget() -> str:
    return f"If it was really changed, delete the server's line from {path()}."


def _names(names: str, host: str) -> bool:
    """`ssh-keyscan -H` writes a salt and a digest for the name."""
    if not names.startswith("|1|"):
        return host.lower() in names.lower().split(",")
    salt, _, digest = names.removeprefix("|1|").partition("|")
    return hmac.digest(base64.b64decode(salt), host.encode(), hashlib.sha1) == base64.b64decode(digest)
