"""Workbooks: xls, xlsx and ods."""
