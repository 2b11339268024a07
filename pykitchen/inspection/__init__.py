"""Things that look at files and runs: check, graph, preview and history."""
