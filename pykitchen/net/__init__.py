"""Clients for mail, web and SSH servers."""
