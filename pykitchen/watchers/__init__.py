"""What follows a run without being part of it."""
