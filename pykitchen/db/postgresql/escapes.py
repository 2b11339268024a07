"""What PostgreSQL's JDBC driver makes of escapes. It takes `{call}` only from Call DB procedure."""

from pykitchen.db.jdbc_escapes import STANDARD_FORMS, Escapes

_CLOCK_UNITS = ("second", "minute", "hour", "day")
_UNITS = (*_CLOCK_UNITS, "week", "month", "year")
_PARTS = {
    "dayofmonth": "day",
    "dayofyear": "doy",
    **{part: part for part in ("second", "minute", "hour", "week", "month", "quarter", "year")},
}
_FUNCTIONS = {
    "ceiling(_)": "ceil({0})",
    "char(_)": "chr({0})",
    "curdate()": "current_date",
    "curtime()": "current_time",
    "database()": "current_database()",
    "dayname(_)": "to_char({0},'Day')",
    "dayofweek(_)": "extract(dow from {0})+1",
    "ifnull(_,_)": "coalesce({0},{1})",
    "insert(_,_,_,_)": "overlay({0} placing {3} from {1} for {2})",
    "lcase(_)": "lower({0})",
    "left(_,_)": "substring({0} for {1})",
    "length(_)": "length(trim(trailing from {0}))",
    "locate(_,_)": "position({0} in {1})",
    "locate(_,_,_)": "({2}*sign(position({0} in substring({1} from {2})))+position({0} in substring({1} from {2})))",
    "log(_)": "ln({0})",
    "log10(_)": "log({0})",
    "ltrim(_)": "trim(leading from {0})",
    "monthname(_)": "to_char({0},'Month')",
    "power(_,_)": "pow({0},{1})",
    "right(_,_)": "substring({0} from (length({0})+1-{1}))",
    "rtrim(_)": "trim(trailing from {0})",
    "space(_)": "repeat(' ',{0})",
    "substring(_,_)": "substr({0},{1})",
    "substring(_,_,_)": "substr({0},{1},{2})",
    "timestampadd(quarter,_,_)": "(CAST(({1}::int * 3) || ' month' as interval)+{2})",
    "truncate(_,_)": "trunc({0},{1})",
    "ucase(_)": "upper({0})",
    "user()": "user",
    **{f"{name}(_)": f"extract({part} from {{0}})" for name, part in _PARTS.items()},
    **{f"timestampadd({unit},_,_)": f"(CAST({{1}}||' {unit}' as interval)+{{2}})" for unit in _UNITS},
    **{f"timestampdiff({unit},_,_)": f"extract({unit} from ({{2}}-{{1}}))" for unit in _CLOCK_UNITS},
}

ESCAPES = Escapes(STANDARD_FORMS, functions=_FUNCTIONS, operators={"concat": "||"})
