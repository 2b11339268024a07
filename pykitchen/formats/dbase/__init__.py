"""dBase tables."""
