"""For steps and entries that choose, name, copy and judge files."""
