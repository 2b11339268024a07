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
