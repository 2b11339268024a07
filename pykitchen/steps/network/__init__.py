"""Steps that talk to mail and SSH servers."""

TYPES: dict[str, str] = {}
