"""What a step's or entry's XML suggests about its needs. These are hints for people; no run depends on them."""

import re
from collections.abc import Iterator

from pykitchen import storage
from pykitchen.errors import KettleError
from pykitchen.model.definitions import Definition, Part
from pykitchen.model.xml import Node
from pykitchen.variables import Variables

DIFFERENCES = {
    "MergeRows": "The diff is right even if an input is not sorted as Kettle expects",
    "MergeJoin": "The join is right even if an input is not sorted as Kettle expects",
    "ExecSQL": "A value that is put for '?' cannot leave its quotes",
    **dict.fromkeys(("MAIL", "Mail", "Rest", "HTTP", "HTTPPOST"), "Certificates are verified"),
    **dict.fromkeys(("SFTP", "SFTPPUT", "SFTPPut", "SSH"), "A changed host key is refused"),
    **dict.fromkeys(("DELETE_FILE", "DELETE_FILES", "DELETE_FOLDERS"), "A path with an unset variable is refused"),
}
"""The differences from Kettle that a working job is likeliest to meet."""

_TEXT_FILES = {"CsvInput", "TextFileInput", "OldTextFileInput", "FixedInput", "TextFileOutput", "WRITE_TO_FILE"}
_TABLE_READERS = {"DBLookup", "TableExists", "ColumnExists", "EVAL_TABLE_CONTENT", "TABLE_EXISTS", "COLUMNS_EXIST"}
_TABLE_READERS |= {"WAIT_FOR_SQL", "MYSQL_BULK_FILE", "SQLFileOutput"}
_NAME = r"""((?:[\w${}]+|"[^"]+"|`[^`]+`|\[[^\]]+\])(?:\.(?:[\w${}]+|"[^"]+"|`[^`]+`|\[[^\]]+\]))*)"""
_TABLE_IN_SQL = re.compile(
    rf"--.*|'[^']*'|\b(?:(insert\s+into|merge\s+into|update|delete\s+from|(?:truncate|create|drop|alter)\s+table"
    rf"(?:\s+if(?:\s+not)?\s+exists)?)|from|join)\s+{_NAME}",
    re.IGNORECASE,
)
_WINDOWS_PATH = re.compile(r"(?:file:/+)?[A-Za-z]:[\\/].*|\\\\[\w.$-]+\\[\w$].*")
_CMD_SCRIPT = re.compile(r"\.(bat|cmd|exe|ps1)\b|^\s*@echo\s|%~dp0", re.IGNORECASE | re.MULTILINE)
_SET_IN_SCRIPT = re.compile(r"""setVariable\s*\(\s*["']([^"']+)""")


def texts(definition: Definition, part: Part) -> list[str]:
    """All the text of the part and of its connection, less passwords."""
    name = part.node.get("connection")
    connections = [node for node in definition.root.all("connection") if node.get("name") == name] if name else []
    found: list[str] = []
    pending: list[Node] = [part.node, *connections]
    for node in pending:
        if node.children:
            pending += node.children
        elif len(node.text) > 3 and ("pass" not in node.tag or node.text.startswith("${")):
            found.append(node.text)
    return found


def variables_set(part: Part, texts: list[str]) -> set[str]:
    listed = (*part.node.all("fields/field/variable_name"), *part.node.all("parameters/parameter/name"))
    mapped = part.node.all("parameters/variablemapping/variable")
    return {node.text for node in (*listed, *mapped)} | set(_SET_IN_SCRIPT.findall("\n".join(texts)))


def tables(part: Part) -> tuple[set[str], set[str]]:
    """Those that it reads, and those that it writes."""
    read, written = set[str](), set[str]()
    node = part.node
    if node.get("connection"):
        schema = node.get("schema") or node.get("lookup/schema") or node.get("schemaname")
        if table := node.get("table") or node.get("lookup/table") or node.get("tablename"):
            (read if part.type in _TABLE_READERS else written).add(f"{schema}.{table}" if schema else table)
        for writes, name in _TABLE_IN_SQL.findall(node.get("sql")):
            (written if writes else read).update(filter(None, [name]))
    return read, written


def windows_needs(part: Part, texts: list[str], variables: Variables) -> Iterator[str]:
    if part.type == "SHELL" and any(map(_CMD_SCRIPT.search, texts)):
        yield "It seems to run a Windows command"
    for text in texts:
        try:
            if _WINDOWS_PATH.fullmatch(path := variables.expand(text)):
                storage.locate(path)
        except KettleError as error:
            yield str(error)


def relies_on_default_charset(part: Part) -> bool:
    return part.type in _TEXT_FILES and not part.node.get("encoding")
