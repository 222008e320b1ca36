"""Genomes, variation, species and compiled networks. Knows no game."""
