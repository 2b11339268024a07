"""The commands beside running: check, graph, preview, adopt, import and export."""
