"""Outside a Pentaho server there is no session, so Kettle keeps its variables among the transformation's own."""


def stand_in(name: str) -> str:
    """The variable that holds the session variable of this name."""
    return f"_FAKE_SESSION_{name}"
