"""Connections, one dialect a database, and bulk reads and writes."""
