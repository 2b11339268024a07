"""For steps and entries that call servers."""
