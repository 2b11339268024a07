"""What Oracle's JDBC driver makes of escapes."""

from pykitchen.db.jdbc_escapes import STANDARD_FORMS, Escapes

_FORMS = {
    **STANDARD_FORMS,
    "d": "TO_DATE({}, 'YYYY-MM-DD')",
    "t": "TO_DATE('1970-01-01 ' || {}, 'YYYY-MM-DD HH24:MI:SS')",
    "ts": "TO_TIMESTAMP({}, 'YYYY-MM-DD HH24:MI:SS.FF')",
}
_PARTS = {"dayofmonth": "DAY", "month": "MONTH", "year": "YEAR", "hour": "HOUR", "minute": "MINUTE", "second": "SECOND"}
_FUNCTIONS = {
    "ceiling(_)": "CEIL({0})",
    "char(_)": "CHR({0})",
    "curdate()": "CURRENT_DATE",
    "curtime()": "CURRENT_TIMESTAMP",
    "ifnull(_,_)": "NVL({0},{1})",
    "lcase(_)": "LOWER({0})",
    "length(_)": "LENGTH(RTRIM({0}))",
    "locate(_,_)": "INSTR({1},{0})",
    "locate(_,_,_)": "INSTR({1},{0},{2})",
    "log(_)": "LN({0})",
    "log10(_)": "LOG(10,{0})",
    "now()": "CURRENT_TIMESTAMP",
    "substring(_,_)": "SUBSTR({0},{1})",
    "substring(_,_,_)": "SUBSTR({0},{1},{2})",
    "truncate(_,_)": "TRUNC({0},{1})",
    "ucase(_)": "UPPER({0})",
    "user()": "USER",
    **{f"{name}(_)": f"EXTRACT({part} FROM {{0}})" for name, part in _PARTS.items()},
}

ESCAPES = Escapes(_FORMS, calls={"call": "BEGIN {name}({arguments}); END;"}, functions=_FUNCTIONS)
