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


def _unquoted(found: re.Match[str]) -> str:
    r"""Spells the characters between `\Q` and `\E` by their codes. Other escapes stay."""
    if found[1] is None:
        return found[0]
    return "".join(rf"\x{{{ord(character):x}}}" for character in found[1])


class _Translator:
    """Reads the pattern from left to right. The methods for its parts tell whether the part may be empty."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.text = _QUOTED.sub(_unquoted, pattern)
        self.position = 0
        self.groups = 0
        self.flags: set[str] = set()
        self.python = ""
        self.polars: str | None = ""
        self.unsafe: set[str] = set()

    def run(self) -> Translation:
        may_be_empty = self.alternatives()
        if self.position < len(self.text):
            self.fail("a ) closes nothing")
        return Translation(self.python, self.polars, "|".join(sorted(self.unsafe)), may_be_empty)

    def fail(self, reason: str) -> NoReturn:
        raise KettleError(f"The regular expression [{self.pattern}] is malformed: {reason}")

    def take(self, form: str) -> re.Match[str] | None:
        if "x" in self.flags and (ignored := re.match(r"(?:[ \t-\r]|#[^\n\r]*)+", self.text[self.position :])):
            self.position += ignored.end()
        found = re.compile(form, re.DOTALL).match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def emit(self, python: str, polars: str | None = "", unsafe: str = "") -> None:
        """Polars gets the same text unless it is given another, or None if it has no such thing."""
        self.python += python
        if polars is None:
            self.polars = None
        elif self.polars is not None:
            self.polars += polars or python
        if unsafe:
            self.unsafe.add(unsafe)

    def alternatives(self) -> bool:
        any_empty = False
        this_empty = True
        while not self.take(r"(?=\)|\Z)"):
            if self.take(r"\|"):
                self.emit("|")
                any_empty |= this_empty
                this_empty = True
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
        is_empty_loop = may_be_empty and found[1] != "?"  # the engines end those differently
        self.emit(found[0], None if found[3] == "+" or is_empty_loop else "")
        return may_be_empty or found[1] in "?*" or int(found[2] or 1) == 0

    def atom(self) -> bool:
        if self.take(r"\("):
            return self.group()
        if anchor := self.take(r"[$^]|\\[AzZbBG]"):
            self.anchor(anchor[0][-1])
            return True
        if reference := self.take(r"\\(?:([1-9])|k<([a-zA-Z][a-zA-Z0-9]*)>)"):
            name = self.group_number(reference[1]) if reference[1] else reference[2]
            flags = "i" if "i" in self.flags else ""
            self.emit(rf"(?{flags}:\g<{name}>)", None)
            return True
        if self.take(r"(?=\{[0-9]+(?:,[0-9]*)?\})"):  # as in `.*{10}`: Java repeats the empty text
            self.emit("(?:)")
            return True
        if stray := self.take(r"[?*+{]"):
            self.fail(f"{stray[0]} has nothing to repeat; write \\{stray[0]} for the character itself")
        if self.take(r"\."):
            self.emit("(?s:.)" if "s" in self.flags else f"[^{self.line_ends()}]")
        elif self.take(r"\\R"):
            self.emit(rf"(?:\r\n|[\x0b\x0c{_LINE_ENDS}])")
        elif self.take(r"\\X"):
            self.emit(r"\X", None)
        else:
            characters = self.bracket() if self.take(r"\[") else self.named_class() or self.literal()
            if {"i", "u"} <= self.flags:
                self.emit(f"(?i:{characters})", unsafe=r"[\u0130\u0131]")
            else:
                self.emit(characters)
        return False

    def group_number(self, digits: str) -> str:
        """A back reference takes more digits as long as they name a group."""
        while (digit := self.take("(?=([0-9]))")) and int(digits + digit[1]) <= self.groups:
            digits += digit[1]
            self.position += 1
        return digits

    def line_ends(self) -> str:
        return r"\n" if "d" in self.flags else _LINE_ENDS

    def group(self) -> bool:
        outer_flags = self.flags
        looks_around = False
        if flags := self.take(r"\?([idmsuxU]*)(?:-([idmsuxU]*))?:"):
            self.set_flags(flags)
            self.emit("(?:")
        elif special := self.take(r"\?(?:<?[=!]|>)"):
            looks_around = special[0] != "?>"
            self.emit("(" + special[0], None)
        else:
            named = self.take(r"\?<[a-zA-Z][a-zA-Z0-9]*>")
            self.groups += 1
            self.emit("(" + (named[0] if named else ""), "(")
        may_be_empty = self.alternatives()
        if not self.take(r"\)"):
            self.fail("a ( is never closed")
        self.emit(")")
        self.flags = outer_flags
        return may_be_empty or looks_around

    def anchor(self, sign: str) -> None:
        ends = self.line_ends()
        not_inside_crlf = "" if "d" in self.flags else r"(?!(?<=\r)\n)"
        if sign in "bB":
            self.word_boundary(sign)
        elif sign == "^" and "m" in self.flags:
            self.emit(rf"(?:(?<![^{ends}]){not_inside_crlf}(?!\Z))", r"(?:\A)", rf"[{ends}]|\A\z")
        elif sign in "^A":
            self.emit(r"(?:\A)")
        elif sign in "$Z":
            self.emit(rf"(?:(?={self.closing_line_end(sign)}|\Z){not_inside_crlf})", r"\z", f"[{ends}]")
        elif sign == "z":
            self.emit(r"(?:\Z)", r"\z")
        else:
            self.emit(r"\G", None)

    def word_boundary(self, sign: str) -> None:
        word = _WORD if "U" in self.flags else r"\p{L}\p{Nd}_"
        word_before = rf"(?<=[{word}]|[\p{{L}}\p{{Nd}}]\p{{Mn}}+)"
        word_after = rf"(?:(?=\p{{Mn}})(?<=[\p{{L}}\p{{Nd}}]\p{{Mn}}*)|(?=[{word}]))"
        boundary = f"(?:{word_before}(?!{word_after})|(?!{word_before}){word_after})"
        self.emit(boundary if sign == "b" else f"(?!{boundary})", "\\" + sign, rf"[\w&&[^{word}]]")

    def closing_line_end(self, sign: str) -> str:
        r"""What may follow `$` or `\Z`, besides the end of the text."""
        if sign == "$" and "m" in self.flags:
            return f"[{self.line_ends()}]"
        if "d" in self.flags:
            return r"\n\Z"
        return rf"(?:\r\n|[{_LINE_ENDS}])\Z"

    def bracket(self) -> str:
        negation = "^" if self.take(r"\^") else ""
        operands = [""]
        while not (any(operands) and self.take(r"\]")):
            if self.take(r"\["):
                operands[-1] += self.bracket()
            elif self.take("&&"):
                operands.append("")
            elif named := self.named_class():
                operands[-1] += named
            else:
                first = self.character()
                last = self.character() if self.take(r"-(?![\[\]])") else first
                operands[-1] += self.span(first, last)
        members = [f"[{each}]" for each in operands if each]
        inner = "&&".join(members) if len(members) > 1 else members[0][1:-1]
        return f"[{negation}{inner}]"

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
            if found["hex"]:
                return chr(int(found["hex"].strip("xu{}"), 16))
            if found["octal"]:
                return chr(int(found["octal"], 8))
        except ValueError:
            self.fail(f"{found[0]} is no character")
        return chr(ord(found["control"]) ^ 64) if found["control"] else _CONTROLS.get(found["plain"], found["plain"])

    def named_class(self) -> str:
        found = self.take(r"\\([dswhvDSWHV])|\\([pP])(?:\{([\w =.-]+)\}|(\w))")
        if not found:
            return ""
        letter = found[1] or found[2]
        name = found[3] or found[4]
        members = self.property_members(name) if name else self.by_flags(_SHORTHANDS[letter.lower()])
        return f"[^{members}]" if letter.isupper() else f"[{members}]"

    def property_members(self, name: str) -> str:
        if "i" in self.flags:
            name = _CASELESS.get(name, name)
        if name in _POSIX:
            return self.by_flags(_POSIX[name])
        if name in _PROPERTIES:
            return _PROPERTIES[name]
        name = re.sub("^In(?=[A-Z])", "Block=", name).removeprefix("Is")
        return rf"\p{{{name}}}"

    def by_flags(self, forms: tuple[str, str]) -> str:
        in_ascii, in_unicode = forms
        return in_unicode if "U" in self.flags else in_ascii
