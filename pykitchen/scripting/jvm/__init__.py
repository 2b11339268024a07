"""Users' Java classes, run on an installed JDK against the row API in `kettle/`."""
