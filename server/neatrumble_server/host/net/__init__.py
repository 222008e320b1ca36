"""Sockets, TLS, rate limits and file transfers. Knows no game."""
