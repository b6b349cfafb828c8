"""The adapters that give the core a real world, and the command line."""

VERSION = "0.1.0"
