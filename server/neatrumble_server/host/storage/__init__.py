"""The event loop's side of the library."""
