"""The version of pykitchen."""

VERSION = "0.4.1"
