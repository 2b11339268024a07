"""Random database steps on random tables, run by Kettle and by pykitchen on servers of their own."""
