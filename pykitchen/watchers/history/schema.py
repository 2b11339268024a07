"""The tables of `history.sqlite`. A new file takes the same steps as one that an earlier release has written."""

_FIRST = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT, started REAL, seconds REAL,
        exit_code INTEGER, error TEXT, parts TEXT
    )""",
    "CREATE INDEX runs_of_file ON runs (file, id)",
)

_NEW_COLUMNS = (
    "name TEXT DEFAULT ''",
    "kind TEXT DEFAULT ''",
    "state TEXT",
    "rows INTEGER",
    "parameters TEXT DEFAULT '{}'",
    "arguments TEXT DEFAULT '[]'",
    "engine TEXT DEFAULT 'pykitchen'",
    "origin TEXT DEFAULT 'command'",
    "ticket TEXT DEFAULT ''",
    "resumes INTEGER",
    "owner TEXT DEFAULT ''",  # the name of a `Presence`, until the run ends
    "kept_since REAL",  # its age counts from here, so that a migration prunes nothing
    "bytes INTEGER DEFAULT 0",
)

_SECOND = (
    *(f"ALTER TABLE runs ADD COLUMN {column}" for column in _NEW_COLUMNS),
    """UPDATE runs SET
        state = CASE
            WHEN exit_code IS NULL THEN 'cut off' WHEN exit_code = 0 THEN 'succeeded'
            WHEN exit_code IN (129, 130, 143) THEN 'stopped' ELSE 'failed'
        END,
        kind = CASE WHEN file LIKE '%.ktr' THEN 'transformation' ELSE 'job' END,
        kept_since = strftime('%s', 'now')""",
    "CREATE INDEX runs_of_ticket ON runs (ticket) WHERE ticket != ''",
    "CREATE INDEX runs_of_owner ON runs (owner) WHERE owner != ''",
    "CREATE TABLE size (bytes INTEGER)",
    "INSERT INTO size VALUES (0)",
    """CREATE TRIGGER grown AFTER UPDATE OF bytes ON runs
        BEGIN UPDATE size SET bytes = bytes + new.bytes - old.bytes; END""",
    "CREATE TRIGGER pruned AFTER DELETE ON runs BEGIN UPDATE size SET bytes = bytes - old.bytes; END",
)

STEPS = (_FIRST, _SECOND)
"""The statements that lead to each version from the one before."""
