"""How DB2 spells SQL."""

from pykitchen.db.generic.names import GenericNames


class DB2Names(GenericNames):
    truncation = "DELETE FROM {}"
    """Its TRUNCATE has to be the first statement of a transaction."""
