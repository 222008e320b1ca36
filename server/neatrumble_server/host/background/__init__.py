"""What the event loop keeps going beside the game: practice and autosaves."""
