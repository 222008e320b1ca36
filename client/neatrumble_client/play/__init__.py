"""From keys to controls, and from snapshots to a picture of the arena."""
