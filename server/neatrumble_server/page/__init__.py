"""The page: a server's read-only site, as HTML. It knows no sockets, and nothing private."""
