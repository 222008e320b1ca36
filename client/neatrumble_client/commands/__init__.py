"""The commands that work on a running server from a terminal."""
