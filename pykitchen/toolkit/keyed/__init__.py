"""For the steps that look up and write by key."""
