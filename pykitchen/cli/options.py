"""The argument grammar of kitchen and pan."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pykitchen.core.variables import is_true


class Option(NamedTuple):
    name: str
    value: str
    """How the usage text shows the value; empty for a flag."""
    help: str


COMMANDS = ("check", "compare", "graph", "preview", "history", "serve", "adopt", "import", "encr")

_COMMON = (
    Option("file", "FILE", "The job or transformation to run"),
    Option("param", "NAME=VALUE", "Set a parameter; repeatable"),
    Option("level", "LEVEL", "Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel"),
    Option("logfile", "FILE", "Append the log to this file as well"),
    Option("log", "FILE", "The same as -logfile"),
    Option("listparam", "", "List the file's parameters"),
    Option("rep", "NAME", "A file or database repository of repositories.xml"),
    Option("dir", "FOLDER", "The folder in the repository"),
    Option("norep", "", "Ignore the repository options"),
    Option("listrep", "", "List the repositories"),
    Option("listdir", "", "List the subfolders of -dir"),
    Option("user", "NAME", "The user in a database repository"),
    Option("pass", "PASSWORD", "Their password, plain or Encrypted"),
    Option("trustuser", "", "Accepted: only a Pentaho Server reads it"),
    Option("maxloglines", "N", "Accepted: the log is not kept in memory"),
    Option("maxlogtimeout", "MINUTES", "Accepted, as -maxloglines"),
    Option("metrics", "", "At the end, show where the time went"),
    Option("cluster", "ADDRESS", "Run independent parts on this Dask scheduler's workers, or on all cores: local"),
    Option("notls", "", "Allow a cluster off this machine without TLS"),
    Option("version", "", "Show the version"),
    Option("help", "", "Show this text"),
)


@dataclass(frozen=True)
class Program:
    name: str
    kind: str
    """The option that names what it runs from a repository."""
    listing: str
    options: tuple[Option, ...]
    cannot_load: int
    """This and the next are exit codes."""
    cannot_log: int

    @property
    def usage(self) -> str:
        lines = [f"  {f'-{name}={value}' if value else f'-{name}':<26}{text}" for name, value, text in self.options]
        head = f"Usage: {self.name.lower()} -file=FILE [OPTION...] [ARGUMENT...]"
        return "\n".join([head, f"       pykitchen {'|'.join(COMMANDS)} --help", "", "Options:", *lines])


KITCHEN = Program(
    "Kitchen",
    "job",
    "listjobs",
    (
        *_COMMON,
        Option("job", "NAME", "The job in the repository"),
        Option("listjobs", "", "List the jobs in -dir"),
        Option("resume", "", "Go on where the last run with these parameters failed; -resume=42 for that run"),
        Option("confirm", "", "With -resume: go on although rows may be written twice"),
        Option("overlap", "ENTRY,...", "With -cluster, these entries may run for several rows at once"),
        Option("export", "FILE.zip", "Write the job and all that it calls to this archive"),
        Option("custom", "NAME=VALUE", "Accepted: only Kettle's Java plugins read these"),
    ),
    cannot_load=7,
    cannot_log=1,
)
PAN = Program(
    "Pan",
    "trans",
    "listtrans",
    (
        *_COMMON,
        Option("trans", "NAME", "The transformation in the repository"),
        Option("listtrans", "", "List the transformations in -dir"),
        Option("safemode", "", "Fail when the inputs of a step differ in layout"),
    ),
    cannot_load=1,
    cannot_log=2,
)

_OPTION = re.compile(r"(?:--?|/)([a-z]+)(?:[=:](.*))?", re.DOTALL)


@dataclass
class CommandLine:
    values: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    problem: str = ""
    """What stopped the parsing, if anything did."""

    def get(self, name: str) -> str:
        return self.values.get(name, "")

    def flag(self, name: str) -> bool:
        return is_true(self.get(name))


def run_to_resume(line: CommandLine) -> int | None:
    return int(line.get("resume")) if line.get("resume").isdecimal() else None


def parse(program: Program, words: list[str]) -> CommandLine:
    """What is no known option is a positional argument. A repeated option is concatenated, as in Kettle."""
    known = {option.name: option for option in program.options}
    line = CommandLine()
    remaining = iter(words)
    for word in remaining:
        found = _OPTION.fullmatch(word.strip())
        if not found or found[1] not in known:
            line.arguments.append(word)
            continue
        name, value = found.groups()
        if value is None:
            value = next(remaining, "").strip() if known[name].value else "Y"
        if name != "param":
            line.values[name] = line.get(name) + value
        elif "=" in value:
            line.parameters.setdefault(*value.split("=", 1))
        else:
            line.problem = "A -param option lacks its =. Write it as -param:NAME=VALUE"
            break
    return line


def names_a_transformation(words: list[str]) -> bool:
    line = parse(PAN, words)
    return line.get("file").lower().endswith(".ktr") or line.flag("listtrans") or bool(line.get("trans"))
