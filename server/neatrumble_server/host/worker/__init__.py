"""What runs in worker processes. There is no event loop here."""
