"""Kettle's types, masks, conversion and comparison, on Polars columns."""
