"""Replays: a stored format of what was to be seen. `file` describes it.

Only `conversion` knows the protocol and the rules, so either can change and leave old files whole.
"""
