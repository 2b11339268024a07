"""Kettle's own serialised rows."""
