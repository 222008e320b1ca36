"""One small module for each command of neatrumble-server."""
