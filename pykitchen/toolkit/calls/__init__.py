"""For steps and entries that call other files."""
