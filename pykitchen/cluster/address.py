"""Which addresses may be sent passwords. They are judged by their text: no name is looked up."""

import ipaddress
import re

from pykitchen.core.errors import KettleError

LOCAL = "local"

_ADDRESS = re.compile(r"(?:(tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:.]+\]):[0-9]{1,5}")


def require_tls(address: str, role: str, wanted: bool) -> None:
    found = _ADDRESS.fullmatch(address)
    if not found:
        raise KettleError(f"The {role} [{address}] is none of tls://HOST:PORT, tcp://HOST:PORT and {LOCAL}")
    if wanted and found[1] != "tls" and not _is_this_machine(found[2].strip("[]")):
        raise KettleError(
            f"The {role} [{address}] may be another machine, and passwords would travel to it unencrypted. "
            "Use a tls:// scheduler, or give -notls if the network is trusted."
        )


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
