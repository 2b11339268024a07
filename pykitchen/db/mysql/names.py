"""How MySQL spells SQL."""

from pykitchen.db.column_types import ColumnTypes, sized, whole_number
from pykitchen.db.mysql.escapes import ESCAPES
from pykitchen.db.names import Names
from pykitchen.db.sql_text import Syntax

ESCAPING = Syntax(backslash_escapes=True, hash_comments=True)
PLAIN = Syntax(hash_comments=True)
"""Under NO_BACKSLASH_ESCAPES."""

_RESERVED = frozenset(
    """
    add all alter analyze and as asc asensitive before between bigint binary blob both by call cascade case change char
    character check collate column condition connection constraint continue convert create cross current_date
    current_time current_timestamp current_user cursor database databases day_hour day_microsecond day_minute day_second
    dec decimal declare default delayed delete desc describe deterministic distinct distinctrow div double drop dual
    each else elseif enclosed escaped exists exit explain false fetch float for force foreign from fulltext goto grant
    group having high_priority hour_microsecond hour_minute hour_second if ignore in index infile inner inout
    insensitive insert int integer interval into is iterate join key keys kill leading leave left like limit lines load
    localtime localtimestamp locate lock long longblob longtext loop low_priority match mediumblob mediumint mediumtext
    middleint minute_microsecond minute_second mod modifies natural no_write_to_binlog not null numeric on optimize
    option optionally or order out outer outfile position precision primary procedure purge read reads real references
    regexp rename repeat replace require restrict return revoke right rlike schema schemas second_microsecond select
    sensitive separator set show smallint soname spatial specific sql sql_big_result sql_calc_found_rows
    sql_small_result sqlexception sqlstate sqlwarning ssl starting straight_join table terminated then tinyblob tinyint
    tinytext to trailing trigger true undo union unique unlock unsigned update usage use using utc_date utc_time
    utc_timestamp values varbinary varchar varcharacter varying when where while with write xor year_month zerofill
    """.split()  # noqa: SIM905
)
"""Those of MySQL 5.0, which Kettle goes by. The list has to be exact, since a table's name keeps its case there."""


class _ColumnTypes(ColumnTypes):
    moment = "DATETIME"
    fine_moment = "DATETIME(3)"
    wide_text = "VARCHAR({}) CHARACTER SET utf8mb4"
    binary = "LONGBLOB"

    def number(self, length: int, scale: int) -> str:
        if scale == 0:
            return whole_number(length, "INT")
        return sized("DECIMAL", length, scale) if length > 15 else "DOUBLE"

    def text(self, length: int) -> str:
        if length < 1:
            return "TINYTEXT"
        if length == 1:
            return "CHAR(1)"
        if length < 1 << 8:
            return f"VARCHAR({length})"
        if length < 1 << 16:
            return "TEXT"
        return "MEDIUMTEXT" if length < 1 << 24 else "LONGTEXT"


class MySQLNames(Names):
    syntax = ESCAPING
    escapes = ESCAPES
    quotes = ("`", "`")
    reserved = _RESERVED
    column_types = _ColumnTypes()
    system_prefixes = ("sys", "dtproperties")
