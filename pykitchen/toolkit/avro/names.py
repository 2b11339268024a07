"""The names of the fields that the Avro outputs write."""

import re
import sys

from pykitchen.api import File
from pykitchen.core.errors import LoadError


def check_names(names: list[str]) -> None:
    """Java's Avro, which Hive reads with, allows the letters of any script."""
    if not names:
        raise LoadError("No fields are listed")
    for position, name in enumerate(names):
        if not re.fullmatch(r"(?!\d)\w+", name):
            raise LoadError(f"[{name}] is no Avro name: use letters, digits and _, and do not start with a digit")
        if name in names[:position]:
            raise LoadError(f"The Avro field [{name}] is listed twice")


def tell_hive(file: File, names: list[str]) -> None:
    """So that it can refuse to load the file into columns of another case."""
    capitalised = [name for name in names if name != name.lower()]
    if capitalised or "pykitchen.db.hive.avro" in sys.modules:  # it may know an older file of this name
        from pykitchen.db.hive import avro as hive_avro

        hive_avro.note_written(file, capitalised)
