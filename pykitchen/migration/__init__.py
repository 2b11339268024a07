"""Moves installations and files: adopt, import and export."""
