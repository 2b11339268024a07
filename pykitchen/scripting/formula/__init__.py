"""The Formula step's language. `exact` defines it, a row at a time; `columns` serves the rows that it can."""
