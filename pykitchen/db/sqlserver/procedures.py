"""The script that calls a procedure and selects what it returns."""

from collections.abc import Sequence

from pykitchen.db.session import Argument, Row
from pykitchen.values.fields import Type

_DECLARED = {Type.INTEGER: "bigint", Type.NUMBER: "float", Type.BIGNUMBER: "decimal(38, 10)", Type.BOOLEAN: "bit"}
_DECLARED |= {Type.DATE: "datetime2", Type.TIMESTAMP: "datetime2", Type.BINARY: "varbinary(max)"}


def call_script(procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> str:
    values = iter(given)
    lines = []
    passed = []
    returned = []
    if result:
        lines.append(_declaration("@result", result))
        returned.append("@result")
        procedure = f"@result = {procedure}"
    for number, argument in enumerate(arguments):
        value = next(values) if argument.given else "NULL"
        variable = f"@p{number}"
        if argument.returned:
            lines.append(f"{_declaration(variable, argument.type)} = {value}")
            passed.append(f"{variable} OUTPUT")
            returned.append(variable)
        elif value.startswith("CAST"):  # EXEC takes no expression
            kind = Type.BINARY if "varbinary" in value else Type.DATE
            lines.append(f"{_declaration(variable, kind)} = {value}")
            passed.append(variable)
        else:
            passed.append(value)
    lines.append(f"EXEC {procedure} {', '.join(passed)}".rstrip())
    if returned:
        lines.append(f"SELECT {', '.join(returned)}")
    return "; ".join(lines)


def _declaration(variable: str, kind: Type) -> str:
    return f"DECLARE {variable} {_DECLARED.get(kind, 'nvarchar(max)')}"
