"""Base classes and settings that several steps or entries share."""
