"""When the text of one lazy field can stand in another as it is."""

import re

from pykitchen.values.fields import Field, Trim


def reads_text_of(field: Field, other: Field) -> bool:
    """Whether both are lazy, and `field` takes each text of `other` for the same value."""
    if not (field.lazy and other.lazy and field.source and other.source and field.type == other.type):
        return False
    own = field.source
    theirs = other.source.but(name=own.name)
    if field.type.is_numeric:
        if re.fullmatch("[#0.,]+", own.mask) and re.fullmatch("[#0.]+", theirs.mask):  # digits do not limit reading
            theirs = theirs.but(mask=own.mask)
        if theirs.trim == Trim.NONE:
            theirs = theirs.but(trim=own.trim)
    return own == theirs
