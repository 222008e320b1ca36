"""Game modes."""
