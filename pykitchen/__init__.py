"""Run Pentaho Kettle jobs and transformations without a JVM."""

from typing import TYPE_CHECKING, Any

from pykitchen.core.errors import KettleError, LoadError, Unsupported
from pykitchen.core.version import VERSION

if TYPE_CHECKING:
    from pykitchen.runner import Outcome, run

__all__ = ["KettleError", "LoadError", "Outcome", "Unsupported", "run"]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    """Import the engine at first use, so that `pykitchen --help` does not wait for it."""
    if name not in __all__:
        raise AttributeError(name)
    from pykitchen import runner

    return getattr(runner, name)
