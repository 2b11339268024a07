"""Puts pykitchen behind the start scripts of an old `data-integration` folder, and takes it out again.

The scripts keep running, and set up all that they did before. Only the command with which they start Java gains a
word in front: a stand-in, which gets that whole command, and either runs the job on pykitchen or runs the command.
"""

HOME = ".pykitchen"
"""The folder that adopt adds."""
ONLY_COMPARED = "only-compared"
"""A file in it, whose presence is the setting."""
