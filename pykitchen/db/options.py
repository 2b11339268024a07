"""What dialects share in reading a connection's address and JDBC options."""

from collections.abc import Collection

from pykitchen.errors import KettleError, Unsupported
from pykitchen.model.connection import Connection


def port(connection: Connection, usual: int) -> int:
    given = connection.port.strip() or connection.attribute("PORT_NUMBER")
    if given in ("", "-1"):
        return usual
    if not given.isdecimal():
        raise KettleError(f"The port of the connection [{connection.name}] is [{given}], which is not a number")
    return int(given)


def refuse_others(connection: Connection, known: Collection[str]) -> None:
    for option in connection.options.keys() - known:
        raise Unsupported(f"The option [{option}] of the connection [{connection.name}] is not supported")
