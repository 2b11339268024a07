"""For the MongoDB steps."""
