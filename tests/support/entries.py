"""Runs single job entries, and lays out and reads back folders of small text files."""

from pathlib import Path

from tests.support.kettle import entry, grid, job, run, step, transformation


def lay_out(*names):
    """Each file holds its own name. A name that ends in a slash is a folder."""
    for name in names:
        Path(name if name.endswith("/") else Path(name).parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            Path(name).write_text(name, encoding="utf-8")


def tree(folder):
    """The content of each file under a folder, by its path from there."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def giving_rows(layout, rows, name="rows"):
    """An entry that leaves these result rows."""
    return entry("TRANS", name, filename=transformation(grid(layout, rows), step("RowsToResult"), path=f"{name}.ktr"))


def run_entry(type, /, after=(), parameters=None, **settings):
    return run(job(*after, entry(type, **settings), parameters=parameters))


def succeeds(type, /, **settings):
    outcome = run_entry(type, **settings)
    assert outcome.ok, outcome.errors
    return outcome


def fails(type, /, **settings):
    """The messages of an entry that has to be false."""
    outcome = run_entry(type, **settings)
    assert not outcome.ok
    return "\n".join(outcome.errors)


def lines(**columns):
    """One line of an entry's grid."""
    return {"field": columns}


def result_names(outcome):
    """The short names of the result files of a run that has to succeed."""
    assert outcome.ok, outcome.errors
    return sorted(Path(name).name for name in outcome.files)
