"""`python -m neatrumble_client`, as `run.py` starts a client that is not installed."""

from neatrumble_client.cli import main

main()
