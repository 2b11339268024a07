"""The fields in which the steps that run scripts tell what these did."""

from collections import Counter
from collections.abc import Sequence

from pykitchen.api import Column, Field, Tags, Type, tag


class Statistics(Tags):
    updated: str = tag("update_field", "Field for the rows updated.", inject="UPDATE_STATS_FIELD|UPDATE_STATS")
    inserted: str = tag("insert_field", "Field for the rows inserted.", inject="INSERT_STATS_FIELD|INSERT_STATS")
    deleted: str = tag("delete_field", "Field for the rows deleted.", inject="DELETE_STATS_FIELD|DELETE_STATS")
    read: str = tag("read_field", "Field for the rows read.", inject="READ_STATS_FIELD|READ_STATS")

    def columns(self, runs: Sequence[Counter[str]]) -> list[Column]:
        names = {"UPDATE": self.updated, "INSERT": self.inserted, "DELETE": self.deleted, "SELECT": self.read}
        return [
            Column.of(Field(name, Type.INTEGER, 10, 0), [run[word] for run in runs])
            for word, name in names.items()
            if name
        ]
