"""The subcommands of `pykitchen`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pykitchen.core.errors import KettleError, describe
from pykitchen.core.redaction import redacted

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def run_command() -> None:
    try:
        app(prog_name="pykitchen")
    except (KettleError, OSError) as error:
        print(f"pykitchen: {redacted(describe(error))}", file=sys.stderr)
        sys.exit(2)


@app.command()
def check(
    paths: Annotated[list[Path], Argument(help="Files, folders or file repositories.")],
    html: Annotated[Path | None, Option(help="Also write the report as this self-contained page.")] = None,
    json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    everything: Annotated[bool, Option("--all", help="List every hint under its file.")] = False,
    connect: Annotated[bool, Option("--connect", help="Also log in to each database, HDFS and mail server.")] = False,
) -> None:
    """Tell what will run, without running anything. Exits 1 if a file is not supported or a login fails."""
    from pykitchen.tools import check, check_reports

    files = check.kettle_files(paths)
    if not files:
        raise KettleError(f"There is no .kjb or .ktr file in {', '.join(map(str, paths))}")
    reports = check.check(files)
    logins = []
    if connect:
        from pykitchen.tools.logins import try_logins

        logins = try_logins(files)
    if html:
        html.write_text(check_reports.as_html(reports, logins), "utf-8", "replace")
    print(check_reports.as_json(reports, logins) if json else check_reports.as_text(reports, logins, everything))
    all_supported = all(report.supported for report in reports)
    any_login_failed = any(why for _, why in logins)
    raise typer.Exit(0 if all_supported and not any_login_failed else 1)


@app.command()
def graph(
    file: Annotated[Path, Argument(help="A job or transformation.")],
    output: Annotated[Path | None, Option("--output", "-o", help="Write to this file, not to stdout.")] = None,
) -> None:
    """Draw a flow as an SVG, laid out as in Spoon."""
    from pykitchen.tools.check import load
    from pykitchen.tools.graph import picture

    definition, _ = load(file)
    svg = f"{picture(definition)}\n".encode()
    if output:
        output.write_bytes(svg)
    else:
        sys.stdout.buffer.write(svg)


@app.command()
def preview(
    file: Annotated[Path, Argument(help="A transformation.")],
    step: Annotated[str, Option(help="The step to look at.")],
    rows: Annotated[int, Option(min=1, help="How many rows to show.")] = 20,
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A parameter; repeatable.")] = None,
) -> None:
    """Show a step's fields and first rows. Runs only what feeds it, and refuses if that may write."""
    from pykitchen.cli.tables import print_table
    from pykitchen.model.definitions import Transformation
    from pykitchen.model.library import Library
    from pykitchen.storage import LocalFile
    from pykitchen.tools.preview import preview

    definition = Library().load_as(Transformation, LocalFile(file.absolute()))
    parameters = {}
    for assignment in param or ():
        name, _, value = assignment.partition("=")
        parameters[name] = value
    batch = preview(definition, step, rows, parameters)
    cells = [["<null>" if text is None else text for text in row] for row in batch.text_rows()]
    print_table([f"{field.name}\n{field.type.value}" for field in batch.fields], cells)


@app.command()
def adopt(
    folder: Annotated[Path, Argument(help="Kettle's data-integration folder.")],
    undo: Annotated[bool, Option("--undo", help="Put the original scripts back.")] = False,
) -> None:
    """Make the kitchen and pan scripts of an old installation run pykitchen."""
    from pykitchen.tools import adopt

    scripts = adopt.undo(folder) if undo else adopt.adopt(folder)
    for script in scripts:
        print(f"{script} {'is restored' if undo else 'now runs pykitchen'}")


@app.command("import")
def import_repository(
    export: Annotated[Path, Argument(help="The XML file that Spoon exported.")],
    folder: Annotated[Path, Argument(help="Where to write the jobs and transformations.")],
) -> None:
    """Turn a repository export into a folder of files."""
    from pykitchen.tools.repository_export import unpack

    print(f"Wrote {len(unpack(export, folder))} files to {folder}")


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


@app.command()
def history(
    run: Annotated[int | None, Argument(help="The number of one run to show; by default the last, for --html.")] = None,
    html: Annotated[Path | None, Option(help="Write that run as this self-contained page.")] = None,
    limit: Annotated[int, Option(min=1, help="How many runs to list.")] = 20,
) -> None:
    """List past runs, or show one."""
    from pykitchen.cli.tables import print_table
    from pykitchen.core.log import local_time
    from pykitchen.watchers.history import flows, runs

    found = runs.find(runs.Filter(), limit) if run is None else [runs.get(run)]
    if html:
        from pykitchen.tools.run_report import as_html

        if not found:
            raise KettleError("There is no run in the history")
        html.write_text(as_html(found[0]), "utf-8", "replace")
        return
    listed = [(past.number, local_time(past.started), past.seconds or 0.0, past.outcome, past.file) for past in found]
    print_table(["Run", "Started", "Seconds", "Outcome", "File"], listed)
    if run is not None:
        print()
        print_table(
            ["File", "Step or entry", "Calls", "Seconds", "Rows", "Errors"], flows.by_file(flows.read(found[0]))
        )
        print(found[0].error)
