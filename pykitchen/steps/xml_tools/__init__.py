"""XSLT and XSD, for the steps and entries that use them."""

TYPES: dict[str, str] = {}
