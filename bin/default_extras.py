"""The extras that every install gets, if the machine can have them. No marker of a requirement can name a C library."""

import platform
import sys

_OLDEST_GLIBC = (2, 27)


def default_extras() -> set[str]:
    library, version = platform.libc_ver()
    if library == "glibc" and tuple(map(int, version.split(".")[:2])) < _OLDEST_GLIBC:
        return set()
    return {"javascript", "java"} if _jpype_has_wheel(library) else {"javascript"}


def _jpype_has_wheel(library: str) -> bool:
    machine = platform.machine().lower()
    if sys.platform == "linux":
        return library == "glibc" and machine in ("x86_64", "aarch64")
    return sys.platform == "darwin" or machine == "amd64"
