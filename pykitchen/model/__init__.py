"""Kettle's XML as immutable definitions."""
