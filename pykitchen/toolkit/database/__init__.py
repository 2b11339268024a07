"""For steps and entries that use a database."""
