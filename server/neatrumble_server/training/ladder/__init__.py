"""Ratings of saves, from duels."""
