"""The live game: its bots, its people and their changes to it."""
