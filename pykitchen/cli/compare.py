"""The command `pykitchen compare`. Its jobs are named in kitchen's words."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from pykitchen.cli.options import KITCHEN, PAN, CommandLine, parse
from pykitchen.core import system
from pykitchen.core.errors import KettleError

if TYPE_CHECKING:
    from pykitchen.tools.compare.request import Target

_HONOURED = {"file", "rep", "dir", "job", "trans", "user", "pass"}
_WORDS = "Jobs or transformations, with -param:NAME=VALUE; or -rep, -user, -pass, -dir and -job or -trans."


def compare(
    words: Annotated[list[str], Argument(metavar="JOB...", help=_WORDS)],
    kettle: Annotated[Path, Option(help="Kettle's data-integration folder; it may be adopted.")],
    argument: Annotated[list[str] | None, Option(help="A positional argument for the jobs; repeatable.")] = None,
    html: Annotated[Path | None, Option(help="Also write the report as this self-contained page.")] = None,
    json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    settings: Annotated[Path | None, Option(help="A TOML file with test databases, or servers for the copies.")] = None,
    sample: Annotated[int | None, Option(min=1, metavar="ROWS", help="Copy at most so many rows of a table.")] = None,
    allow: Annotated[
        list[str] | None, Option(metavar="NAME", help="A step that may reach outside; repeatable.")
    ] = None,
    assume: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A variable that is set at run time.")
    ] = None,
    folder: Annotated[list[Path] | None, Option(help="A further folder that the job writes to; repeatable.")] = None,
    timeout: Annotated[float | None, Option(min=1, metavar="SECONDS", help="End a run that takes longer.")] = None,
    trace: Annotated[bool, Option(help="Run again to find the step behind a difference.")] = True,
    sandbox: Annotated[bool, Option(help="Use bubblewrap where it works.")] = True,
    scratch: Annotated[Path | None, Option(help="Where to keep the copies; by default the temporary folder.")] = None,
    keep: Annotated[bool, Option("--keep", help="Leave the copies, logs and results there.")] = False,
) -> None:
    """Run jobs in Kettle and in pykitchen, on copies of their data. Exits 0 only if all results are the same."""
    from pykitchen.tools.compare import comparing, progress, reports
    from pykitchen.tools.compare.findings import Verdict
    from pykitchen.tools.compare.request import Options, Settings

    for path in filter(None, (kettle, scratch, html and html.parent, *(folder or ()))):
        if not path.is_dir():
            raise KettleError(f"No such folder: {path}")
    options = Options(
        kettle=kettle.absolute(),
        settings=Settings.read(settings) if settings else Settings(),
        allowed=allow or (),
        assumed=dict(map(_assignment, assume or ())),
        folders=[path.resolve() for path in folder or ()],
        sample=sample,
        most_seconds=timeout,
        traces=trace,
        uses_sandbox=sandbox,
        scratch=scratch,
        keeps_scratch=keep,
    )
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that all is tidied up
    comparisons = []
    for target in _targets(words, argument or []):
        with progress.shown() as shown:
            comparisons.append(comparing.compare(target, options, shown))
        if not json:
            print(reports.as_text(comparisons[-1]), flush=True)
    if json:
        print(reports.as_json(comparisons))
    if html:
        html.touch(0o600)  # it shows rows of production
        html.write_text(reports.as_html(comparisons), "utf-8", "replace")
    if any(comparison.verdict == Verdict.REFUSED for comparison in comparisons):
        raise typer.Exit(2)
    raise typer.Exit(0 if reports.are_same(comparisons) else 1)


def _assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise KettleError(f"--assume {name} lacks its =. Write it as --assume NAME=VALUE")
    return name, value


def _targets(words: list[str], arguments: list[str]) -> list["Target"]:
    from pykitchen import repositories
    from pykitchen.tools.compare.request import Target

    line = parse(PAN if parse(PAN, words).get("trans") else KITCHEN, words)
    _check(line)
    user = system.variable("KETTLE_USER") or line.get("user")
    password = system.variable("KETTLE_PASSWORD") or line.get("pass")
    common = Target("", True, line.parameters, arguments, user=user, password=password)
    targets = []
    for name in filter(None, [line.get("file"), *line.arguments]):
        target = common._replace(name=name, is_job=not name.lower().endswith(".ktr"))
        if repositories.is_address(name):
            repository, path = repositories.parts_of(name)
            target = target._replace(name=path.removesuffix(".kjb").removesuffix(".ktr"), repository=repository)
        targets.append(target)
    if name := line.get("job") or line.get("trans"):
        repository = system.variable("KETTLE_REPOSITORY") or line.get("rep")
        if not repository:
            raise KettleError(f"[{name}] is in a repository. Name that with -rep.")
        path = f"{line.get('dir').rstrip('/')}/{name}"
        targets.append(common._replace(name=path, is_job=bool(line.get("job")), repository=repository))
    elif line.get("rep"):
        raise KettleError("-rep needs -job or -trans")
    if not targets:
        raise KettleError("Nothing is named to compare. Give a job's file, or -rep with -job.")
    return targets


def _check(line: CommandLine) -> None:
    if line.problem:
        raise KettleError(line.problem)
    unknown = [f"-{name}" for name in line.values if name not in _HONOURED]
    unknown += [word.partition("=")[0] for word in line.arguments if word.startswith("-")]
    if unknown:
        raise KettleError(f"compare has no option {unknown[0]}. See pykitchen compare --help.")
