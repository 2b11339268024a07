"""How SQL is spelled until a SQLAlchemy dialect has told more."""

from pykitchen.db.jdbc_escapes import STANDARD_FORMS, Escapes
from pykitchen.db.names import Names


class GenericNames(Names):
    escapes = Escapes(STANDARD_FORMS, calls={"call": "CALL {name}({arguments})"})
