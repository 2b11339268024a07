"""The differences from Kettle that several steps and entries declare."""

CERTIFICATES = "Certificates are verified"
HOST_KEYS = "A changed host key is refused"
UNSET_VARIABLES = "A path with an unset variable is refused"

ON_PURPOSE = "Unlike Kettle, "
"""Begins the Detailed log line of a step that has met a deliberate difference. `compare` looks for it."""
