"""Kettle's log tables, and the batch ids and date ranges that come from them."""
