"""The folders of a database repository."""

import posixpath

from pykitchen.repositories.tables import Tables, grouped


class Folders:
    def __init__(self, tables: Tables) -> None:
        rows = grouped(tables.rows("R_DIRECTORY", order="DIRECTORY_NAME"), "ID_DIRECTORY_PARENT")
        self._below = {
            parent: {
                row.number("ID_DIRECTORY"): row.text("DIRECTORY_NAME") for row in own if row.number("ID_DIRECTORY")
            }
            for parent, own in rows.items()
        }
        self.paths = self.tree(0, "/")
        """By id. The root is 0."""

    def names_in(self, folder: int) -> list[str]:
        return list(self._below.get(folder, {}).values())

    def tree(self, folder: int, path: str) -> dict[int, str]:
        """The paths of a folder and of all below it, each before its own subfolders."""
        paths = {folder: path}
        for number, name in self._below.get(folder, {}).items():
            paths |= self.tree(number, posixpath.join(path, name))
        return paths

    def find(self, path: str) -> int | None:
        """Case is ignored, and `..` is a name like any other."""
        found: int | None = 0
        for wanted in filter(None, path.replace("\\", "/").lower().split("/")):
            below = self._below.get(found, {}) if found is not None else {}
            found = next((number for number, name in below.items() if name.lower() == wanted), None)
        return found
