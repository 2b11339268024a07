"""What MySQL's bulk load and bulk export entries share."""

from pykitchen.api import tag
from pykitchen.db.session import Session
from pykitchen.toolkit.database.table_settings import TableSettings


class FileSettings(TableSettings):
    file: str = tag("filename", "The file.", variables=True, required=True)
    separator: str = tag("separator", "Between fields, with MySQL's escapes.", variables=True)
    enclosure: str = tag("enclosed", "Around fields.", variables=True)
    line_end: str = tag("lineterminated", "Behind lines.", variables=True)
    columns: str = tag("listattribut|listcolumn", "The columns, with commas; blank for all.", variables=True)
    add_to_result: bool = tag("addfiletoresult", "Add the file to the result.")

    def column_list(self, session: Session) -> str:
        return ", ".join(session.delimited(name.strip()) for name in self.columns.split(",") if name.strip())


def clause(word: str, parts: dict[str, str]) -> str:
    """Such as `FIELDS TERMINATED BY '\\t'`. The server reads the escapes; a lone backslash stands for itself."""
    given = [f"{name} BY '{_escaped(value)}'" for name, value in parts.items() if value]
    return " ".join([word, *given]) if given else ""


def _escaped(value: str) -> str:
    return "\\\\" if value == "\\" else value.replace("'", "''")
