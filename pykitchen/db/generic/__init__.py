"""Any database that has a SQLAlchemy dialect."""
