"""The extras that every install gets, if the machine can have them. No marker of a requirement can name a C library."""

import platform

_JAVASCRIPT_GLIBC = (2, 27)


def default_extras() -> set[str]:
    library, version = platform.libc_ver()
    if library == "glibc" and tuple(map(int, version.split(".")[:2])) < _JAVASCRIPT_GLIBC:
        return set()
    return {"javascript"}
