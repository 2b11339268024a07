"""For the steps that read and write text."""
