"""Rhino's JavaScript on V8. The Java classes and Kettle functions that scripts call are in `runtime/`."""
