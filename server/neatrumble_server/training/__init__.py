"""Headless flight: training, practice, duels and ratings."""
