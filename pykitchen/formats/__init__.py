"""File formats, apart from the steps that read and write them."""
