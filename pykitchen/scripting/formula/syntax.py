"""Formulas as trees."""

import functools
from decimal import Decimal
from typing import Any, NamedTuple

from lark import Lark, LarkError, Token, Transformer, UnexpectedInput, v_args

from pykitchen.core.errors import KettleError

_GRAMMAR = r"""
?comparison: joining | comparison COMPARES joining -> infix
?joining: sum | joining JOINS sum -> infix
?sum: product | sum ADDS product -> infix
?product: power | product MULTIPLIES power -> infix
?power: signed | power RAISES signed -> infix
?signed: part | ADDS signed -> prefix
?part: atom | part "%" -> percent
?atom: NUMBER -> number | TEXT -> text | FIELD -> field | "(" comparison ")"
     | NAME "(" [comparison] (";" [comparison])* ")" -> call
     | /\{("[^"]*"|[^"}])*\}/ -> array

COMPARES: /<>|<=|>=|[=<>]/
JOINS: "&"
ADDS: /[+-]/
MULTIPLIES: /[*\/]/
RAISES: "^"
NUMBER: /(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?/
TEXT: /"([^"]|"")*"/
FIELD: /\[("([^"]|"")*"|[^\]]*)\]/
NAME: /[A-Za-z][\w.]*/
%ignore /\s+/
"""


class Literal(NamedTuple):
    value: str | Decimal | None


class Reference(NamedTuple):
    field: str


class Call(NamedTuple):
    """A function, named in capitals, or an operator."""

    name: str
    arguments: tuple["Term", ...]


Term = Literal | Reference | Call


@v_args(inline=True)
class _Terms(Transformer[Token, Term]):
    def number(self, digits: Token) -> Term:
        return Literal(Decimal(digits))

    def text(self, quoted: str) -> Term:
        return Literal(_unquoted(quoted))

    def field(self, bracketed: str) -> Term:
        name = bracketed[1:-1]
        return Reference(_unquoted(name) if name[:1] == name[-1:] == '"' else name)

    def infix(self, left: Term, sign: Token, right: Term) -> Term:
        return Call(str(sign), (left, right))

    def prefix(self, sign: Token, operand: Term) -> Term:
        if sign == "-" and isinstance(operand, Literal) and isinstance(operand.value, Decimal):
            return Literal(0 - operand.value)
        return Call("-", (Literal(Decimal(0)), operand)) if sign == "-" else operand

    def percent(self, operand: Term) -> Term:
        return Call("/", (operand, Literal(Decimal(100))))

    def call(self, name: Token, *arguments: Term | None) -> Term:
        """An argument that is left out is null."""
        if arguments == (None,):
            return Call(name.upper(), ())
        return Call(name.upper(), tuple(argument or Literal(None) for argument in arguments))

    def array(self, _: Token) -> Term:
        return Call("{...}", ())


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"')


@functools.cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="comparison", parser="lalr", transformer=_Terms())


@functools.lru_cache(maxsize=4096)
def parse(formula: str) -> Term:
    try:
        term: Any = _parser().parse(formula)
    except LarkError as error:
        at = error.pos_in_stream if isinstance(error, UnexpectedInput) else None
        hint = ". Arguments are separated by ;" if at is not None and formula[at : at + 1] == "," else ""
        raise KettleError(f"The formula {formula} cannot be read at [{formula[at or 0 :][:20]}]{hint}") from None
    return term  # type: ignore[no-any-return]


def terms(term: Term) -> list[Term]:
    """The term and all that are in it."""
    found = [term]
    for each in found:
        if isinstance(each, Call):
            found += each.arguments
    return found
