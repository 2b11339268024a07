"""Records runs, and what a failed job needs to be resumed."""
