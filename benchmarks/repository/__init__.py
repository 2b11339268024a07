"""Measures database repositories against real Kettle."""
