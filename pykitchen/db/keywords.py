"""Key words of SQL that people also use as names."""

RESERVED = frozenset(
    """
    add all alter and any as asc between both by case check column constraint create cross current current_date
    current_time current_timestamp current_user default delete desc distinct drop else exists false fetch for foreign
    from full grant group having in index inner insert interval into is join key leading left like limit natural not
    null of on option or order outer precision primary procedure range rank read references right row rows schema
    select set table then to trigger true union unique update use user using values view when where with write
    """.split()  # noqa: SIM905
)
"""In most databases."""

STANDARD = RESERVED | frozenset(
    """
    action array at avg begin cast class comment condition count cursor data database date day degree depth domain
    element end file filter function hour identity input language last length level local location max member method
    min minute mode module month name new next number object offset old only open operation operator options output
    owner parameter partition password path position power public ref result role scale scope second section sequence
    session size source space start state sum system text time timestamp type usage value window work year zone
    """.split()  # noqa: SIM905
)
"""Those too that the standard only sets aside; Kettle quotes them for PostgreSQL."""

MYSQL = frozenset(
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
