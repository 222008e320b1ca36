"""Recording headless duels, and keeping a server's replays on disk."""
