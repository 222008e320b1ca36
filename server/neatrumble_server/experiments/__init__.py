"""Repeatable studies."""
