"""Many rows at once: holding, spilling, sorting, matching and aggregating them."""
