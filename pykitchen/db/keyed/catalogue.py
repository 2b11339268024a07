"""The catalogue's names, for the keyed dialects that still read it themselves."""

from pykitchen.db.catalogue import Catalogue, Kind, Storage, name_of, named_in

__all__ = ["Catalogue", "Kind", "Storage", "name_of", "named_in"]
