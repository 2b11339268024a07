"""The few words that adopt adds to a start script. Taking them out gives the script back, with any later edits.

A text here is a file's bytes read as Latin-1. All that is added is ASCII, so the file's own encoding does not matter.
"""

import re
import shlex
from collections.abc import Iterator

from pykitchen.tools.adopt import HOME

MARK = "added by pykitchen adopt"


class Language:
    suffix: str
    continuation: str
    """Joins a line to the next."""
    comment: re.Pattern[str]
    arguments: re.Pattern[str]
    """Hands on the script's own."""
    java: re.Pattern[str]
    """Matches up to the place where a command that starts Java begins."""
    texts: re.Pattern[str]
    """Finds what is no code, such as a command in quotes that another user or machine is to run."""
    stand_ins: re.Pattern[str]

    def starts_java(self, script: str) -> bool:
        return self.with_stand_in(script) != script

    def calls_spoon(self, script: str) -> bool:
        """The one beside it, not one that it names by a whole path."""
        spoon = re.compile(rf"""([^\s"']*)\bspoon\{self.suffix}\b""", re.IGNORECASE)
        folders = (found[1] for line in self._commands(script) for found in spoon.finditer(line))
        return any(not re.match(r"(/|\w:)[^$%]", folder) for folder in folders)

    def with_stand_in(self, script: str) -> str:
        """In front of each Java that is handed the script's arguments."""
        texts = [found.span() for found in self.texts.finditer(script)]
        for place, before in reversed(list(self._javas(script))):
            if not any(start < place < end for start, end in texts):
                script = script[:place] + self._stand_in(before) + script[place:]
        return script

    def with_head(self, script: str) -> str:
        """With a first line that says where the stand-in is."""
        raise NotImplementedError

    def restored(self, script: str) -> str:
        return self.stand_ins.sub("", re.sub(rf"(?m)^.*{MARK}.*\n", "", script))

    def _stand_in(self, before: str) -> str:
        raise NotImplementedError

    def _javas(self, script: str) -> Iterator[tuple[int, str]]:
        """The place of each, and the words of its command that stand before it."""
        start = 0
        for line in self._lines(script):
            if self.arguments.search(line) and not self.comment.match(line):
                yield from ((start + found.end(), found[0]) for found in self.java.finditer(line))
            start += len(line)

    def _lines(self, script: str) -> Iterator[str]:
        """With their ends, and joined where they are continued."""
        line = ""
        for piece in re.findall(r"[^\n]*\n|[^\n]+", script):
            line += piece
            if self.comment.match(line) or not piece.rstrip("\r\n").endswith(self.continuation):
                yield line
                line = ""
        yield line

    def _commands(self, script: str) -> Iterator[str]:
        return (line for line in self._lines(script) if not self.comment.match(line))


class Shell(Language):
    suffix = ".sh"
    continuation = "\\"
    comment = re.compile(r"\s*(#|echo\b[^;&|]*$)")
    arguments = re.compile(r"\$\{?[@*]")
    java = re.compile(
        r"""
        (?:^|[(;&|{]|\b(?:then|else|do)\s) (?:\s|\\\n)*
        (?: (?: \w+=(?:"[^"]*"|'[^']*'|[^\s"'`()])*
              | (?:\S*/)?(?:exec|eval|command|env|nohup|time|nice|ionice|taskset|timeout|setsid|stdbuf)
                (?:\s+(?:-[\w=-]+|\d[\w,.-]*))*
            ) (?:\s|\\\n)+ )*
        (?=(?:"\\"|")? (?: \$\{?(?:_PENTAHO_JAVA|JAVA|JAVA_?(?:BIN|CMD|EXE))\}? | (?:[^\s;&|()=]*/|(?<=")[^"=]*/)?java )
           (?:\\""|")? \s)
        """,
        re.VERBOSE,
    )
    texts = re.compile(
        r"""
        \\. | (?<![^\s;])\#[^\n]* | '[^']*' | "(?:[^"\\]|\\.)*"
        | <<-?\s*["'\\]?(?P<end>[A-Za-z_]\w*).*?\n\s*(?P=end)\b
        """,
        re.VERBOSE | re.DOTALL,
    )
    stand_ins = re.compile(r"""(?:"\$PYKITCHEN_JAVA"|'"\$PYKITCHEN_JAVA"') """)

    _FINDING = f'PYKITCHEN_JAVA=$(dirname "$(readlink -f "$0")")/{HOME}/java'
    _INERT = frozenset(
        ("echo", "printf", "cat", "touch", "exit", "true", "false", ":", "sleep", "wait", "trap", "for", "done")
    )

    def with_head(self, script: str) -> str:
        return self._with_first_line(script, self._FINDING)

    def is_inert(self, script: str) -> bool:
        """Whether it plainly sets nothing up and starts no other script, so that skipping it loses nothing."""
        try:
            return all(word in self._INERT for line in self._commands(script) for word in _command_words(line))
        except ValueError:  # a quote that spans lines
            return False

    def stood_in_for(self, script: str) -> str:
        """An inert script takes the place of Java: the stand-in calls it again, to hand a job over."""
        again = 'exec "$PYKITCHEN_JAVA" env PYKITCHEN_JAVA=passed "$0" "$@"'
        line = f'[ "${{PYKITCHEN_JAVA-}}" = passed ] || {{ {self._FINDING}; {again}; }}; unset PYKITCHEN_JAVA'
        return self._with_first_line(script, line)

    def _stand_in(self, before: str) -> str:
        return """'"$PYKITCHEN_JAVA"' """ if re.search(r"\beval\s", before) else '"$PYKITCHEN_JAVA" '

    def _with_first_line(self, script: str, line: str) -> str:
        interpreter = re.match(r"(#!.*\n)?", script)
        assert interpreter
        return f"{interpreter[0]}{line} # {MARK}\n{script[interpreter.end() :]}"


def _command_words(line: str) -> Iterator[str]:
    """The first word of each command."""
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    is_first = True
    for word in words:
        if word in (";", "&", "&&", "|", "||", "(") or (is_first and word in ("do", "while")):
            is_first = True
        elif is_first:
            yield word
            is_first = False


class Batch(Language):
    """The stand-in is a program that is found from `%~dp0`: cmd reads a path in a file by its console's code page."""

    suffix = ".bat"
    continuation = "^"
    comment = re.compile(r"\s*@?(rem\b|::|echo\b)", re.IGNORECASE)
    arguments = re.compile(r"%\*|%_cmdline%", re.IGNORECASE)
    java = re.compile(
        r"""
        ^\s*@?(?:%SPOON_START_OPTION%\s+)?
        (?=(?: "?%_PENTAHO_JAVA%"? | "(?:[^"]*\\)?java(?:\.exe)?" | (?:[^\s"]*\\)?java(?:\.exe)? )\s)
        """,
        re.VERBOSE | re.IGNORECASE,
    )
    texts = re.compile(r'"[^"\n]*"')
    stand_ins = re.compile("%PYKITCHEN_JAVA% ")

    def with_head(self, script: str) -> str:
        stand_in = rf'"%~dp0{HOME}\pykitchen.exe" adopted "%~dp0."'
        return f"@setlocal& set PYKITCHEN_JAVA={stand_in}& rem {MARK}\r\n{script}"

    def _stand_in(self, before: str) -> str:
        return "%PYKITCHEN_JAVA% "
