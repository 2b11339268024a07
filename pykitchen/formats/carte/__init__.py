"""The XML that Carte and its clients send each other."""
