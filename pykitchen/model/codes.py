"""How a database repository stores a setting, where that does not follow from its tag."""

from collections.abc import Callable
from typing import NamedTuple

UNREAD = "repository_attributes"
"""The element for the attributes that no tag is known for."""


class Code(NamedTuple):
    name: str = ""
    """The attribute's code; `a|b` takes the first that is there. Empty if it follows the rule.

    The row's `NR` is the place in a list. In a list of lists, `{0}` or `{1}` holds the place in the outer or inner one.
    """
    form: Callable[[str], str] = str
    """Makes the tag's text of the stored value."""
    absent: str = ""
    """The tag's text if nothing is stored, where Kettle then assumes something else than for a file."""
    is_number: bool | None = None
    """Whether Kettle reads the column for numbers. By rule a 0 there counts for an int or float without variables."""
