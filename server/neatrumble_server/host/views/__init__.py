"""The state of the game, as messages."""
