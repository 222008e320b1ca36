"""The window and the terminal commands that talk to a server."""
