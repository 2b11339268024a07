"""Other processes that run pykitchen's own code, each linked to this one by a pipe.

On Linux they are forks of one process that has imported the code and does nothing else, so they start in milliseconds
and share its memory. A process that has used Polars is never forked: its threads would be missing in the copy.
Elsewhere each starts afresh.
"""

import multiprocessing
import os
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

if sys.platform == "linux":
    _context = multiprocessing.get_context("forkserver")
else:
    _context = multiprocessing.get_context("spawn")


def start(main: Callable[..., object], *arguments: object, preloaded: str) -> tuple[BaseProcess, Connection]:
    """Calls `main` there, with its end of the pipe and the arguments. `preloaded` names the module that forks share."""
    if sys.platform == "linux":
        _context.set_forkserver_preload([preloaded])
    # Or it would import from the working folder. Users' programs get the run's environment, which is without this.
    os.environ["PYTHONSAFEPATH"] = "1"  # noqa: TID251
    ours, theirs = _context.Pipe()
    with theirs:
        process = _context.Process(target=main, args=(theirs, *arguments))
        process.start()
    return process, ours
