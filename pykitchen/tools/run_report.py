"""A past run as a page: each file's picture with its counts and times, and the error."""

from pykitchen import storage
from pykitchen.core.errors import KettleError
from pykitchen.core.log import local_time
from pykitchen.model.library import Library
from pykitchen.tools.graph import Note, picture
from pykitchen.tools.pages import render
from pykitchen.watchers.history import flows
from pykitchen.watchers.history.flows import Total
from pykitchen.watchers.history.runs import RunRecord


def as_html(run: RunRecord) -> str:
    files: dict[str, list[Total]] = {run.file: []}
    for part in flows.by_file(flows.read(run)):
        files.setdefault(part.file, []).append(part)
    shown = [(file, _picture(file, parts), parts) for file, parts in files.items()]
    return render("run.html", run=run, started=local_time(run.started), files=shown)


def _note(part: Total) -> Note:
    rows = f"{part.rows:,} rows, " if part.rows else ""
    return Note("bad" if part.errors else "good", f"{rows}{part.seconds:.2f} s")


def _picture(file: str, parts: list[Total]) -> str:
    """Drawn from the file as it is now."""
    notes = {part.name: _note(part) for part in parts}
    try:
        return picture(Library().load(storage.locate(file)), notes, unnoted="dead")
    except KettleError:
        return ""
