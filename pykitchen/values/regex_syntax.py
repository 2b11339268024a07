"""Translates a Java pattern for the `regex` library and, where it can mean the same, for Polars.

Flags are worked into the text, so that neither engine's own idea of case, of `.` or of a line's end is relied on.
"""

import re
from typing import NamedTuple, NoReturn

from pykitchen.core.errors import KettleError

_LINE_ENDS = r"\n\r\u0085\u2028\u2029"
_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d"
_GRAPHIC = r"[^\p{White_Space}\p{Cc}\p{Cn}]"
_POSIX = {  # without and with the flag U
    "Lower": ("a-z", r"\p{Lowercase}"),
    "Upper": ("A-Z", r"\p{Uppercase}"),
    "ASCII": (r"\x00-\x7f", r"\x00-\x7f"),
    "Alpha": ("a-zA-Z", r"\p{Alphabetic}"),
    "Digit": ("0-9", r"\p{Nd}"),
    "Alnum": ("a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    "Punct": (r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e", r"\p{P}"),
    "Graph": (r"\x21-\x7e", _GRAPHIC),
    "Print": (r"\x20-\x7e", _GRAPHIC + r"\p{Z}"),
    "Blank": (r"\x20\t", r"\t\p{Zs}"),
    "Cntrl": (r"\x00-\x1f\x7f", r"\p{Cc}"),
    "XDigit": ("0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
    "Space": (r"\x20\t-\r", r"\p{White_Space}"),
}
_SHORTHANDS = {
    "d": _POSIX["Digit"],
    "s": _POSIX["Space"],
    "w": ("a-zA-Z0-9_", _WORD),
    "h": (r"\t\u180e\p{Zs}",) * 2,
    "v": (r"\x0b\x0c" + _LINE_ENDS,) * 2,
}
_PROPERTIES = {
    "LD": r"\p{L}\p{Nd}",
    "L1": r"\x00-\xff",
    "all": r"\x00-\U0010ffff",
    "IsWord": _WORD,
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaTitleCase": r"\p{Lt}",
    "javaDigit": r"\p{Nd}",
    "javaDefined": r"\P{Cn}",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaIdeographic": r"\p{Ideographic}",
    "javaSpaceChar": r"\p{Z}",
    "javaWhitespace": r"\t-\r\x1c-\x1f[\p{Z}&&[^\u00a0\u2007\u202f]]",
    "javaISOControl": r"\p{Cc}",
    "javaMirrored": r"\p{Bidi_Mirrored}",
    "javaJavaIdentifierStart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}",
    "javaJavaIdentifierPart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\p{Cf}\x00-\x08\x0e-\x1b\x7f-\x9f",
} | {f"Is{name}": forms[1] for name, forms in _POSIX.items()}
_CASELESS = {"Lower": "Alpha", "Upper": "Alpha", "Lu": "Cased_Letter", "Ll": "Cased_Letter", "Lt": "Cased_Letter"}
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_ESCAPED = re.compile(
    r"\\(?:u(?P<high>[dD][89abAB]\w\w)\\u(?P<low>[dD][c-fC-F]\w\w)|0(?P<octal>[0-3]?[0-7]{1,2})|c(?P<control>.)"
    r"|(?P<hex>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|x\{[0-9a-fA-F]{1,6}\})|(?P<plain>[tnrfae]|[^a-zA-Z0-9]))"
)


class Translation(NamedTuple):
    python: str
    polars: str | None
    unsafe: str
    """A Polars pattern that finds the texts on which `polars` may differ; empty if there are none."""
    may_be_empty: bool
    """It may match without taking a character."""


def translate(pattern: str) -> Translation:
    return _Translator(pattern).run()


def _code(character: str) -> str:
    return character if character.isascii() and character.isalnum() else f"\\U{ord(character):08x}"


class _Translator:
    """Reads the pattern from left to right. The methods for its parts tell whether the part may be empty."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.text = _QUOTED.sub(
            lambda q: q[0] if q[1] is None else "".join(rf"\x{{{ord(c):x}}}" for c in q[1]), pattern
        )
        self.position = self.groups = 0
        self.flags: set[str] = set()
        self.python = ""
        self.polars: str | None = ""
        self.unsafe = ""

    def run(self) -> Translation:
        may_be_empty = self.alternatives()
        if self.position < len(self.text):
            self.fail("a ) closes nothing")
        return Translation(self.python, self.polars, self.unsafe and f"[{self.unsafe}]", may_be_empty)

    def fail(self, reason: str) -> NoReturn:
        raise KettleError(f"The regular expression [{self.pattern}] is malformed: {reason}")

    def take(self, form: str) -> re.Match[str] | None:
        if "x" in self.flags and (ignored := re.match(r"(?:[ \t-\r]|#[^\n\r]*)+", self.text[self.position :])):
            self.position += ignored.end()
        found = re.compile(form, re.DOTALL).match(self.text, self.position)
        self.position = found.end() if found else self.position
        return found

    def emit(self, python: str, polars: str | None = "", unsafe: str = "") -> None:
        """Polars gets the same text unless it is given another, or None if it has no such thing."""
        self.python += python
        self.polars = None if polars is None or self.polars is None else self.polars + (polars or python)
        self.unsafe += "" if unsafe in self.unsafe else unsafe

    def alternatives(self) -> bool:
        any_empty, this_empty = False, True
        while not self.take(r"(?=\)|\Z)"):
            if self.take(r"\|"):
                self.emit("|")
                any_empty, this_empty = any_empty or this_empty, True
            elif flags := self.take(r"\(\?([idmsuxU]*)(?:-([idmsuxU]*))?\)"):
                self.set_flags(flags)
            else:
                this_empty &= self.repetition(self.atom())
        return any_empty or this_empty

    def set_flags(self, found: re.Match[str]) -> None:
        on, off = (set((letters or "").replace("U", "Uu")) for letters in found.groups())
        self.flags = (self.flags | on) - off

    def repetition(self, may_be_empty: bool) -> bool:
        found = self.take(r"([?*+]|\{([0-9]+)(?:,[0-9]*)?\})([?+]?)")
        if not found:
            return may_be_empty
        self.emit(found[0], None if found[3] == "+" or may_be_empty else "")  # the engines end empty loops differently
        return may_be_empty or found[1] in "?*" or int(found[2] or 1) == 0

    def atom(self) -> bool:
        if self.take(r"\("):
            return self.group()
        if anchor := self.take(r"[$^]|\\[AzZbBG]"):
            self.anchor(anchor[0][-1])
            return True
        if reference := self.take(r"\\(?:([1-9])|k<([a-zA-Z][a-zA-Z0-9]*)>)"):
            name = reference[1] or reference[2]
            while reference[1] and (digit := self.take("(?=([0-9]))")) and int(name + digit[1]) <= self.groups:
                name, self.position = name + digit[1], self.position + 1
            self.emit(f"(?{'i' * ('i' in self.flags)}:\\g<{name}>)", None)
            return True
        if self.take(r"(?=\{[0-9]+(?:,[0-9]*)?\})"):  # as in `.*{10}`: Java repeats the empty text
            self.emit("(?:)")
            return True
        if stray := self.take(r"[?*+{]"):
            self.fail(f"{stray[0]} has nothing to repeat; write \\{stray[0]} for the character itself")
        if self.take(r"\."):
            self.emit("(?s:.)" if "s" in self.flags else r"[^\n]" if "d" in self.flags else f"[^{_LINE_ENDS}]")
        elif self.take(r"\\R"):
            self.emit(rf"(?:\r\n|[\x0b\x0c{_LINE_ENDS}])")
        elif self.take(r"\\X"):
            self.emit(r"\X", None)
        else:
            characters = self.bracket() if self.take(r"\[") else self.named_class() or self.literal()
            folded = {"i", "u"} <= self.flags
            self.emit(f"(?i:{characters})" if folded else characters, unsafe=r"\u0130\u0131" * folded)
        return False

    def group(self) -> bool:
        outer, looks = self.flags, False
        if flags := self.take(r"\?([idmsuxU]*)(?:-([idmsuxU]*))?:"):
            self.set_flags(flags)
            self.emit("(?:")
        elif special := self.take(r"\?(?:<?[=!]|>)"):
            looks = special[0] != "?>"
            self.emit("(" + special[0], None)
        else:
            named = self.take(r"\?<[a-zA-Z][a-zA-Z0-9]*>")
            self.groups += 1
            self.emit("(" + (named[0] if named else ""), "(")
        may_be_empty = self.alternatives()
        if not self.take(r"\)"):
            self.fail("a ( is never closed")
        self.emit(")")
        self.flags = outer
        return may_be_empty or looks

    def anchor(self, sign: str) -> None:
        ends, inside_crlf = (r"\n", "") if "d" in self.flags else (_LINE_ENDS, r"(?!(?<=\r)\n)")
        lines = "m" in self.flags
        if sign in "bB":
            word = _WORD if "U" in self.flags else r"\p{L}\p{Nd}_"
            accent = rf"(?=\p{{Mn}})(?<=[\p{{L}}\p{{Nd}}]\p{{Mn}}*)|(?=[{word}])"
            before, after = rf"(?<=[{word}]|[\p{{L}}\p{{Nd}}]\p{{Mn}}+)", f"(?:{accent})"
            either = f"(?:{before}(?!{after})|(?!{before}){after})"
            self.emit(either if sign == "b" else f"(?!{either})", "\\" + sign, rf"[\w&&[^{word}]]")
        elif sign == "^" and lines:
            self.emit(rf"(?:(?<![^{ends}]){inside_crlf}(?!\Z))", None)
        elif sign in "^A":
            self.emit(r"(?:\A)")
        elif sign in "$Z":
            end = f"[{ends}]" if lines and sign == "$" else r"\n\Z" if "d" in self.flags else rf"(?:\r\n|[{ends}])\Z"
            self.emit(rf"(?:(?={end}|\Z){inside_crlf})", r"\z", ends)
        else:
            self.emit(*((r"(?:\Z)", r"\z") if sign == "z" else (r"\G", None)))

    def bracket(self) -> str:
        negated, operands = self.take(r"\^"), [""]
        while not (any(operands) and self.take(r"\]")):
            if self.take(r"\["):
                operands[-1] += self.bracket()
            elif self.take("&&"):
                operands.append("")
            elif named := self.named_class():
                operands[-1] += named
            else:
                first = self.character()
                operands[-1] += self.span(first, self.character() if self.take(r"-(?![\[\]])") else first)
        members = [f"[{each}]" for each in operands if each]
        inner = "&&".join(members) if len(members) > 1 else members[0][1:-1]
        return f"[{'^' * bool(negated)}{inner}]"

    def span(self, first: str, last: str) -> str:
        if last < first:
            self.fail(f"the range {first}-{last} runs backwards")
        if first <= "\udfff" and last >= "\ud800":  # no text holds half a surrogate pair
            self.polars = None
        spans = [(first, last)]
        if "i" in self.flags:
            shared = ((max(first, low), min(last, high)) for low, high in ("az", "AZ"))
            spans += [(low.swapcase(), high.swapcase()) for low, high in shared if low <= high]
        return "".join(_code(low) if low == high else f"{_code(low)}-{_code(high)}" for low, high in spans)

    def literal(self) -> str:
        character = self.character()
        members = self.span(character, character)
        return members if members == _code(character) else f"[{members}]"

    def character(self) -> str:
        if plain := self.take(r"[^\\]"):
            return plain[0]
        found = self.take(_ESCAPED.pattern)
        if not found:
            rest = self.text[self.position : self.position + 2]
            self.fail(f"{rest} has no meaning; write \\\\ for a backslash" if rest else "a [ is never closed")
        try:
            if found["high"]:
                return bytes.fromhex(found["high"] + found["low"]).decode("utf-16-be")
            if found["hex"] or found["octal"]:
                return chr(int(found["hex"].strip("xu{}"), 16) if found["hex"] else int(found["octal"], 8))
        except ValueError:
            self.fail(f"{found[0]} is no character")
        return chr(ord(found["control"]) ^ 64) if found["control"] else _CONTROLS.get(found["plain"], found["plain"])

    def named_class(self) -> str:
        found = self.take(r"\\([dswhvDSWHV])|\\([pP])(?:\{([\w =.-]+)\}|(\w))")
        if not found:
            return ""
        letter, name = found[1] or found[2], found[3] or found[4]
        name = _CASELESS.get(name, name) if "i" in self.flags else name
        if forms := _POSIX.get(name) if name else _SHORTHANDS[letter.lower()]:
            members = forms["U" in self.flags]
        elif not (members := _PROPERTIES.get(name, "")):
            name = re.sub("^In(?=[A-Z])", "Block=", name).removeprefix("Is")
            members = rf"\p{{{name}}}"
        return f"[{'^' * letter.isupper()}{members}]"
