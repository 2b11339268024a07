"""Entries that run the user's scripts."""

TYPES = {
    "EVAL": "javascript.JavaScript",
}
