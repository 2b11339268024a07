"""The answer of the entries that test whether files are there."""

from pykitchen.api import Result
from pykitchen.core.variables import Variables, is_true


def answer(previous: Result, against: int, variables: Variables) -> Result:
    """True unless there are files that speak against it. Old versions of Kettle count those as errors."""
    counts = is_true(variables.get("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES"))
    return previous.but(ok=not against, errors=against if counts else 0)
