"""Jobs and transformations that an entry has a Carte server run."""
