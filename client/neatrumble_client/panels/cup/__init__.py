"""The cup, as a dialog over the game."""
