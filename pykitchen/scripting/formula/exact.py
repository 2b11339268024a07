"""The definition of a formula: a function of one row's values."""

from collections.abc import Callable, Mapping, Sequence

from pykitchen.core.errors import KettleError
from pykitchen.scripting.formula.functions import FUNCTIONS
from pykitchen.scripting.formula.syntax import Call, Literal, Reference, Term
from pykitchen.scripting.formula.values import Value, flag, is_number, whole

Row = Sequence[Value | None]
Exact = Callable[[Row], Value | None]
"""It raises `ValueError` where Kettle has an error value."""

_FAILED = object()


def compiled(term: Term, positions: Mapping[str, int]) -> Exact:
    """`positions` says where each field is in a row."""
    match term:
        case Literal(value):
            return lambda row: value
        case Reference(field):
            position = positions[field]
            return lambda row: row[position]
    assert isinstance(term, Call)
    arguments = [compiled(argument, positions) for argument in term.arguments]
    if term.name not in _CHOOSERS and term.name not in FUNCTIONS:
        raise KettleError(f"Formulas have no function {term.name}")
    calculate = _choosing(term.name, arguments) if term.name in _CHOOSERS else _strict(term.name, arguments)

    def call(row: Row) -> Value | None:
        try:
            return calculate(row)
        except TypeError:
            raise ValueError(f"{term.name} cannot take these {len(arguments)} arguments") from None

    return call


def _strict(name: str, arguments: list[Exact]) -> Exact:
    body, readers = FUNCTIONS[name]
    pairs = [(argument, readers[min(at, len(readers) - 1)]) for at, argument in enumerate(arguments)]

    def calculate(row: Row) -> Value | None:
        read = []
        for argument, reader in pairs:
            if (value := argument(row)) is None:
                return None
            read.append(reader(value))
        return body(*read)

    return calculate


def _choosing(name: str, arguments: list[Exact]) -> Exact:
    choose = _CHOOSERS[name]
    return lambda row: choose(row, *arguments)


def _if(row: Row, test: Exact, then: Exact, otherwise: Exact = lambda row: False) -> Value | None:
    truth = test(row)
    if truth is None:
        return None
    return then(row) if flag(truth) else otherwise(row)


def _if_null(row: Row, argument: Exact, fallback: Exact) -> Value | None:
    value = argument(row)
    return fallback(row) if value is None else value


def _until(decisive: bool, row: Row, tests: Sequence[Exact]) -> bool | None:
    for test in tests:
        truth = test(row)
        if truth is None:
            return None
        if flag(truth) == decisive:
            return decisive
    return not decisive


def _choose(row: Row, index: Exact, *choices: Exact) -> Value | None:
    if (value := index(row)) is None:
        return None
    if not 1 <= whole(value) <= len(choices):
        raise ValueError(f"CHOOSE has no choice {whole(value)}")
    return choices[whole(value) - 1](row)


def _tried(row: Row, argument: Exact) -> object:
    try:
        return argument(row)
    except (ValueError, ArithmeticError):
        return _FAILED


_CHOOSERS: dict[str, Callable[..., Value | None]] = {
    "IF": _if,
    "AND": lambda row, *tests: _until(False, row, tests),
    "OR": lambda row, *tests: _until(True, row, tests),
    "CHOOSE": _choose,
    "IFNA": _if_null,
    **dict.fromkeys(("NA", "NULL"), lambda row: None),
    **dict.fromkeys(("ISBLANK", "ISNA"), lambda row, value: _tried(row, value) is None),
    "ISERR": lambda row, value: _tried(row, value) is _FAILED,
    "ISERROR": lambda row, value: _tried(row, value) in (None, _FAILED),
    "ISTEXT": lambda row, value: isinstance(_tried(row, value), str),
    "ISNONTEXT": lambda row, value: not isinstance(_tried(row, value), str),
    "COUNT": lambda row, *each: sum(is_number(_tried(row, value)) for value in each),  # type: ignore[arg-type]
    "COUNTA": lambda row, *each: len(each),
}
