"""What Connector/J makes of escapes. Dates become plain texts, and the server reads `{oj}` itself."""

from pykitchen.db.jdbc_escapes import Escapes

_CONVERSIONS = {
    **dict.fromkeys(("bigint", "bit", "integer"), "0 + {0}"),
    **dict.fromkeys(("decimal", "double", "float", "real"), "0.0 + {0}"),
    **dict.fromkeys(("longvarchar", "smallint", "tinyint", "varchar"), "CONCAT({0})"),
    **dict.fromkeys(("binary", "longvarbinary", "varbinary"), "CAST({0} AS BINARY)"),
    "char": "CAST({0} AS CHAR)",
    "date": "CAST({0} AS DATE)",
    "time": "CAST({0} AS TIME)",
    "timestamp": "CAST({0} AS DATETIME)",
}

ESCAPES = Escapes(
    forms={"d": "{}", "t": "{}", "ts": "{}", "fn": "{}", "escape": "ESCAPE {}"},
    calls={"call": "CALL {name}({arguments})", "?=call": "SELECT {name}({arguments})"},
    functions={f"convert(_,{kind})": form for kind, form in _CONVERSIONS.items()},
)
