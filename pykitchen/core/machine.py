"""How much of the machine this process may use."""

import functools
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


@functools.cache
def cores() -> int:
    """Those that it may run on, or fewer if a container or a service has a quota of processor time."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *_quotas()])


def _quotas() -> Iterator[int]:
    """In cores, that of each control group that the process is in."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text(errors="replace").splitlines():
            _, controllers, path = line.split(":", 2)
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):  # in a container, only the last may be there
                if not controllers:
                    yield from _quota(_GROUPS / group / "cpu.max")
                elif "cpu" in controllers.split(","):
                    folder = _GROUPS / "cpu" / group
                    yield from _quota(folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us")


def _quota(*files: Path) -> Iterator[int]:
    """The files hold a time and its period. Without a quota, the time is `max` or -1."""
    with suppress(OSError, ValueError):
        time, period = map(int, " ".join(file.read_text() for file in files).split())
        if time > 0:
            yield math.ceil(time / period)
