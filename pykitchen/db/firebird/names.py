"""How Firebird spells SQL."""

from pykitchen.db.generic.names import GenericNames
from pykitchen.db.jdbc_escapes import STANDARD_FORMS, Escapes

_FUNCTIONS = {
    "curdate()": "CURRENT_DATE",
    "curtime()": "CURRENT_TIME",
    "ifnull(_,_)": "COALESCE({0},{1})",
    "lcase(_)": "LOWER({0})",
    "length(_)": "CHAR_LENGTH(TRIM(TRAILING FROM {0}))",
    "log(_)": "LN({0})",
    "now()": "CURRENT_TIMESTAMP",
    "substring(_,_,_)": "SUBSTRING({0} FROM {1} FOR {2})",
    "ucase(_)": "UPPER({0})",
    "user()": "USER",
}


class FirebirdNames(GenericNames):
    escapes = Escapes(
        STANDARD_FORMS,
        calls={"call": "EXECUTE PROCEDURE {name} {arguments}"},
        functions=_FUNCTIONS,
        operators={"concat": "||"},
    )
    truncation = "DELETE FROM {}"
