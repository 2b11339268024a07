"""The parameters that steps give to the file that they call."""

from pykitchen.api import Tags, tag


class Passed(Tags):
    name: str = tag("variable", "The variable or parameter.")
    field: str = tag("field", "In an executor, the field that gives its value.")
    value: str = tag("input", "Its value, which may hold variables; if blank, the caller's.")


class Parameters(Tags):
    listed: tuple[Passed, ...] = tag("variablemapping", "The values to give.")
    inherit: bool = tag("inherit_all_vars", "Pass all the caller's variables down.")
