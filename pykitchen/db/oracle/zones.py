"""Oracle's times with a zone. The driver drops an offset and refuses a region, so the server is asked for UTC."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any, NamedTuple

import oracledb

from pykitchen.db.session import Row

_ZONED = (oracledb.DB_TYPE_TIMESTAMP_TZ, oracledb.DB_TYPE_TIMESTAMP_LTZ)


class InUtc(NamedTuple):
    """A query around the user's, which gives the same columns."""

    sql: str
    zoned: dict[int, str]
    """The names of the columns that it converts, by position."""

    @classmethod
    def of(cls, sql: str, description: Sequence[Any]) -> "InUtc | None":
        """None if no column has a zone."""
        zoned = {position: column[0] for position, column in enumerate(description) if column[1] in _ZONED}
        if not zoned:
            return None
        names = [f'"{column[0]}"' for column in description]
        listed = [f"SYS_EXTRACT_UTC({name}) AS {name}" if at in zoned else name for at, name in enumerate(names)]
        return cls(f"SELECT {', '.join(listed)} FROM (\n{sql}\n)", zoned)

    def instants(self, row: Sequence[Any]) -> Row:
        return tuple(cell.replace(tzinfo=UTC) if cell and at in self.zoned else cell for at, cell in enumerate(row))

    @property
    def remedy(self) -> str:
        return (
            f"The time zone of [{', '.join(self.zoned.values())}] can only be read through a query around this one. "
            "Give each column a name of its own, or select CAST(x AT LOCAL AS TIMESTAMP)."
        )
