"""A server that speaks Carte's protocol, and runs what it is sent in processes of their own. See docs/server.md."""
