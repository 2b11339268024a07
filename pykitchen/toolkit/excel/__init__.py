"""For the steps that write workbooks."""
