"""Headless work: training, practice, duels and ratings."""
