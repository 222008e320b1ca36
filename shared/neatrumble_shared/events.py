"""Kinds of event. `seat` is who it happened to, `other` who did it, and either may be -1.

For ROUND_WON, `seat` is the winner, or -1 when the team `other` won (0: time ran out).
"""

FIRED, HIT, BLAST, KILLED, PICKED_UP, SPAWNED, BUMPED, ROUND_WON = range(8)
