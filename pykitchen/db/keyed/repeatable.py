"""Whether a query may be run more or less often than Kettle runs it."""

import re
from collections.abc import Set

from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.dialect import Dialect

_HARMLESS = frozenset(
    """SELECT FROM WHERE AND OR NOT IN EXISTS ON JOIN USING AS BY OVER FILTER WHEN THEN ELSE CASE BETWEEN LIKE ANY ALL
    UNION HAVING DISTINCT LATERAL GROUP TOP CAST CONVERT CHAR VARCHAR DECIMAL NUMERIC COUNT SUM MIN MAX AVG ROW_NUMBER
    RANK DENSE_RANK STRING_AGG GROUP_CONCAT COALESCE NULLIF IFNULL ISNULL NVL IF DECODE GREATEST LEAST ABS ROUND TRUNC
    FLOOR CEIL MOD LOWER UPPER TRIM LTRIM RTRIM LPAD RPAD LEFT RIGHT LENGTH SUBSTR SUBSTRING CONCAT CONCAT_WS REPLACE
    SPLIT_PART DATE YEAR MONTH DAY EXTRACT DATE_PART DATE_TRUNC DATE_ADD DATE_SUB DATEADD DATEDIFF DATE_FORMAT
    STR_TO_DATE STRFTIME TO_CHAR TO_DATE TO_NUMBER TO_TIMESTAMP NOW CHARACTER VARYING TIMESTAMP BTRIM LCASE UCASE
    CEILING CURDATE CURRENT_TIMESTAMP""".split()  # noqa: SIM905
)
"""Keywords, types and built-in functions that may stand before a parenthesis."""
_EFFECTS = re.compile(r"\b(INTO|FOR|LOCK|NEXTVAL|INSERT|UPDATE|DELETE|MERGE)\b|[@;]|\.\s*\w+\s*\(")


def is_repeatable(dialect: Dialect, sql: str) -> bool:
    """Whether the query only reads, as do the views that it may name, and theirs. When in doubt, it does not."""
    queries = [sql]
    asked: Set[str] = set()
    while queries:
        if not all(query and has_no_effect(dialect, query) for query in queries):
            return False
        names = {name for query in queries for name in _names_in(dialect, query)} - asked
        asked |= names
        try:
            with dialect.session.attempt():
                queries = dialect.view_definitions(names) if names else []
        except DatabaseError:
            return False
    return True


def has_no_effect(dialect: Dialect, sql: str) -> bool:
    """By its own text: it calls nothing but common built-in functions."""
    code = dialect.code(sql)
    return set(re.findall(r"(\w+)\s*\(", code)) <= _HARMLESS and not _EFFECTS.search(code)


def _names_in(dialect: Dialect, sql: str) -> set[str]:
    """In lower case, all that could be the name of a view."""
    names: set[str] = set()
    for kind, text in dialect.session.syntax.pieces(sql.lower()):
        if kind == "name":
            names.add(text[1:-1].replace(text[-1] * 2, text[-1]))
        elif kind == "code":
            names.update(re.findall(r"[\w$]+", text))
    return names
