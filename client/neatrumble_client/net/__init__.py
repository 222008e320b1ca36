"""Finding, trusting, starting and talking to a server. Nothing here needs a window."""
