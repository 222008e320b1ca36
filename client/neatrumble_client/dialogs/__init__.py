"""Dialogs: adding and designing bots, the library, the settings and the game menu."""
