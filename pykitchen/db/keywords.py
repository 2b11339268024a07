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
