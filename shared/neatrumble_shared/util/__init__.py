"""Plumbing that both programs use: files, TOML, keys and tables."""
