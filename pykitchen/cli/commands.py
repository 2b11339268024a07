"""The subcommands of `pykitchen`."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pykitchen.cli.compare import compare
from pykitchen.cli.history import history
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.redaction import redacted

_ADDRESS = "repository://NAME/FOLDER/..., with the login in KETTLE_USER and KETTLE_PASSWORD."

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def run_command() -> None:
    try:
        app(prog_name="pykitchen")
    except (KettleError, OSError) as error:
        print(f"pykitchen: {redacted(describe(error))}", file=sys.stderr)
        sys.exit(2)


@app.command()
def check(
    paths: Annotated[list[str], Argument(help=f"Files, folders, or folders or objects of a repository: {_ADDRESS}")],
    html: Annotated[Path | None, Option(help="Also write the report as this self-contained page.")] = None,
    json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    everything: Annotated[bool, Option("--all", help="List every hint under its file.")] = False,
    connect: Annotated[bool, Option("--connect", help="Also log in, and look for the tables and columns.")] = False,
    self_test: Annotated[
        bool, Option("--self-test", help="With --connect: write each type to a scratch table, and read it back.")
    ] = False,
    kettle: Annotated[
        Path | None, Option(help="Kettle's folder: judge with its jars, its JNDI names and what its scripts set up.")
    ] = None,
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A parameter; repeatable.")] = None,
) -> None:
    """Tell which jobs will run, without running any. Exits 1 on `refused` or `needs`, or if --connect finds fault."""
    from pykitchen.repositories import source_of
    from pykitchen.tools.check_reports import as_html, as_json, as_text
    from pykitchen.tools.findings import findings_of

    if self_test and not connect:
        raise KettleError("--self-test writes to your databases, so it needs --connect too")
    with _in_kettles_environment(kettle):
        findings = findings_of(list(map(source_of, paths)), _parameters(param), connect, self_test)
        if html:
            html.write_text(as_html(findings), "utf-8", "replace")
        print(as_json(findings) if json else as_text(findings, everything))
    raise typer.Exit(0 if findings.ok else 1)


def _in_kettles_environment(folder: Path | None) -> AbstractContextManager[None]:
    from pykitchen.tools.adopt import setup

    return setup.environment(folder).entered() if folder else nullcontext()


def _parameters(assignments: list[str] | None) -> dict[str, str]:
    if odd := [each for each in assignments or () if "=" not in each]:
        raise KettleError(f"Write --param {odd[0]} as --param NAME=VALUE")
    return dict(each.split("=", 1) for each in assignments or ())


app.command(context_settings={"ignore_unknown_options": True})(compare)


@app.command()
def graph(
    file: Annotated[str, Argument(help=f"A job or transformation: a file, or {_ADDRESS}")],
    output: Annotated[Path | None, Option("--output", "-o", help="Write to this file, not to stdout.")] = None,
) -> None:
    """Draw a flow as an SVG, laid out as in Spoon."""
    from pykitchen.repositories import source_of
    from pykitchen.tools.check import load
    from pykitchen.tools.graph import picture

    definition, _ = load(source_of(file))
    svg = f"{picture(definition)}\n".encode()
    if output:
        output.write_bytes(svg)
    else:
        sys.stdout.buffer.write(svg)


@app.command()
def preview(
    file: Annotated[str, Argument(help=f"A transformation: a file, or {_ADDRESS}")],
    step: Annotated[str, Option(help="The step to look at.")],
    rows: Annotated[int, Option(min=1, help="How many rows to show.")] = 20,
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A parameter; repeatable.")] = None,
) -> None:
    """Show a step's fields and first rows. Runs only what feeds it, and refuses if that may write."""
    from pykitchen.cli.tables import print_table
    from pykitchen.model.definitions import Transformation
    from pykitchen.repositories import load
    from pykitchen.tools.preview import preview

    definition, library = load(file, Path.cwd())
    if not isinstance(definition, Transformation):
        raise KettleError(f"{definition.file} is a job, but a transformation is needed here")
    batch = preview(definition, step, rows, _parameters(param), library)
    cells = [["<null>" if text is None else text for text in row] for row in batch.text_rows()]
    print_table([f"{field.name}\n{field.type.value}" for field in batch.fields], cells)


@app.command()
def adopt(
    folder: Annotated[Path, Argument(help="Kettle's data-integration folder.")],
    undo: Annotated[bool, Option("--undo", help="Take out of the scripts what adopt has put in.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the lines that would change, and change nothing.")] = False,
    only_compared: Annotated[
        bool, Option("--only-compared", help="Leave a job to Kettle unless its present files have passed compare.")
    ] = False,
) -> None:
    """Make an old installation's kitchen, pan and carte run pykitchen, and Kettle for the jobs that it cannot run."""
    from pykitchen.tools.adopt import adoption

    lines = adoption.undo(folder, dry_run) if undo else adoption.adopt(folder, only_compared, dry_run)
    print("\n".join(lines))


@app.command("import")
def import_repository(
    source: Annotated[str, Argument(help=f"The XML file that Spoon exported, or {_ADDRESS}")],
    folder: Annotated[Path, Argument(help="Where to write the jobs and transformations.")],
) -> None:
    """Turn a repository or its export into a folder of files. Exits 1 if some of them lack settings."""
    from pykitchen.repositories import source_of
    from pykitchen.tools.repository_export import imported

    files, complaint = imported(source_of(source), folder)
    print(f"Wrote {len(files)} files to {folder}")
    if complaint:
        print(complaint, file=sys.stderr)
        raise typer.Exit(1)


@app.command(context_settings={"ignore_unknown_options": True})
def encr(words: Annotated[list[str] | None, Argument(metavar="[-kettle] [PASSWORD]")] = None) -> None:
    """Obfuscate a password as Kettle's encr.sh does. Without one, it is asked for."""
    from pykitchen.core.variables import unresolved
    from pykitchen.model.passwords import encrypt

    given = words or []
    if given and given[0].lower() in ("-kettle", "/kettle"):
        given = given[1:]
    if len(given) > 1:
        raise KettleError("Give one password, in quotes if it has spaces. Only -kettle passwords can be made.")
    password = given[0] if given else typer.prompt("Password", hide_input=True, err=True)
    print(password if unresolved(password) else encrypt(password))


app.command()(history)


@app.command()
def serve() -> None:
    """Serve Carte's protocol and the monitor, at HOST PORT or as CONFIG.xml says."""
    # Only listed here. `main` takes the command itself, since it has the grammar of carte.sh.
