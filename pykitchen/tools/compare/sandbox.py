"""Cuts a run off from the disk and the network, with bubblewrap."""

import os
import platform
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pykitchen.core.errors import KettleError
from pykitchen.tools.compare import programs
from pykitchen.tools.compare.scratch import Scratch

ORIGINALS = Path("/dev/originals")
"""Inside, the whole disk is here once more, read-only, for the links of folders that have been replaced."""

_SOCKET_CALLS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
"""Linux's number for the processor, and for its system call `socket`."""
_WITH_FILTER = 'filter=$1; shift; exec "$@" 9<"$filter"'


@dataclass(frozen=True)
class Sandbox:
    program: str
    scratch: Scratch

    @classmethod
    def tried(cls, scratch: Scratch) -> Self:
        """Raises if bubblewrap is missing, or if the system does not let it work."""
        sandbox = cls(programs.find(["bwrap"], "Install bubblewrap."), scratch)
        if platform.machine() not in _SOCKET_CALLS:
            raise KettleError("It works only on x86-64 and Arm processors.")
        sandbox._filter.write_bytes(_without_unix_sockets())
        sandbox._users.write_text(_users(), "utf-8", "surrogateescape")
        programs.run("Trying bubblewrap", sandbox.around(["true"], {}, has_network=False), scratch.top)
        return sandbox

    def around(self, command: programs.Command, replaced: Mapping[Path, Path], has_network: bool) -> programs.Command:
        """The command, seeing each `replaced` folder as its copy. It can write only there, and on the stage.

        It keeps the system's /proc, read-only, since a container may not mount another.
        """
        scratch = self.scratch
        words: list[str | Path] = ["/bin/sh", "-c", _WITH_FILTER, "sh", self._filter, self.program]
        words += ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", "9"]
        words += ["--share-net"] if has_network else []
        words += ["--ro-bind", "/", "/", "--dev", "/dev", "--ro-bind", "/", ORIGINALS]
        words += ["--ro-bind", self._users, "/etc/passwd"]
        for folder, copy in replaced.items():
            words += ["--bind", copy, folder]
        words += ["--ro-bind", scratch.top, scratch.top, "--bind", scratch.servers, scratch.servers]
        return [*words, "--bind-try", scratch.stage, scratch.stage, "--", *command]

    @property
    def _filter(self) -> Path:
        return self.scratch.private / "seccomp"

    @property
    def _users(self) -> Path:
        return self.scratch.private / "passwd"


def _without_unix_sockets() -> bytes:
    """A seccomp filter. A read-only disk would still let a program use the socket of a database, or Docker's."""
    processor, socket_call = _SOCKET_CALLS[platform.machine()]
    load, if_equal, give = 0x20, 0x15, 0x06
    allow, deny = 0x7FFF0000, 0x00050000 + 13  # EACCES
    at_call, at_processor, at_family = 0, 4, 16
    unix = 1
    instructions = [  # what to do, how many to skip if true and if false, and a value
        (load, 0, 0, at_processor),
        (if_equal, 0, 4, processor),
        (load, 0, 0, at_call),
        (if_equal, 0, 3, socket_call),
        (load, 0, 0, at_family),
        (if_equal, 0, 1, unix),
        (give, 0, 0, deny),
        (give, 0, 0, allow),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in instructions)


def _users() -> str:
    """With our own entry, which a directory service could not give without its socket."""
    import pwd

    own = pwd.getpwuid(os.getuid())
    return ":".join(map(str, own)) + "\n" + Path("/etc/passwd").read_text("utf-8", "surrogateescape")
