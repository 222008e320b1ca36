from collections import Counter

import numpy as np
import pytest

from neatrumble_server.arena.state import Event
from neatrumble_server.bots.match import Match
from neatrumble_server.compiled import table
from neatrumble_server.host.game.lobby import Participant
from neatrumble_server.host.views.snapshots import SnapshotFeed
from neatrumble_shared.events import KILLED
from neatrumble_shared.wire.codec import decode_server
from neatrumble_shared.wire.snapshot import unpack

BEATS = range(1, 73)


class Inbox:
    def __init__(self):
        self.snapshots = []

    def offer_snapshot(self, data):
        self.snapshots.append(decode_server(data))


def serve(spectators):
    """Each beat has one kill, whose place is the beat."""
    match, feed = Match(2, seed=0), SnapshotFeed()
    seats = [match.add_person(), match.add_person(), *[None] * spectators]
    people = [Participant("", "", "", False, 0, False, 0, Inbox(), seat) for seat in seats]
    replay = []
    for beat in BEATS:
        kill = table(Event, 1)
        kill["kind"][:], kill["x"][:] = KILLED, beat
        replay += filter(None, [feed.send(people, match.arena, beat, 1, kill)])
    return [user.link.snapshots for user in people], replay


@pytest.mark.parametrize(("spectators", "wait"), [(1, 2), (20, 2), (40, 4), (64, 6), (150, 6)])
def test_a_crowd_of_spectators_waits_longer_and_players_do_not(spectators, wait):
    inboxes, replay = serve(spectators)
    gaps = [set(np.diff([snapshot.beat for snapshot in inbox])) for inbox in inboxes]
    assert gaps[:2] == [{2}, {2}] and max(set().union(*gaps[2:])) == wait
    sent = Counter(snapshot.beat for inbox in inboxes[2:] for snapshot in inbox)
    assert max(sent.values()) <= max(11, spectators / 6)
    for snapshots in (*inboxes, replay):
        kills = [place for snapshot in snapshots for place in unpack(snapshot).events["x"]]
        assert kills == list(range(1, snapshots[-1].beat + 1))
