"""The version of pykitchen."""

VERSION = "0.3.0"
