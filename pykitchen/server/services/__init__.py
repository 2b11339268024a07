"""Carte's services, by what they are for. `routes` lists them."""
