"""Recordings of scripted pilots, and a look at how a brain flies."""

from functools import cache

import numpy as np

from neatrumble_server.bots import pulling
from neatrumble_server.bots.ghost import LEAST_SECONDS_IN_SIGHT
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recording import MODULE, Recording
from neatrumble_shared.rules import SIGHT
from neatrumble_shared.wire.limits import MAX_SPEED
from neatrumble_shared.wire.requests import AddPartner, GetStatus, Remove, SetPace
from neatrumble_shared.wire.snapshot import unpack
from tests.support.servers import ask, until


@cache
def recording_of(habit, company=9):
    match = Match(16, seed=1)
    seat = match.add_pilot(habit)
    match.recordings[seat] = Recording()
    for _ in range(company):
        match.add_pilot("hunter")
    match.step(120 * 60)
    return match.recordings[seat].packed()


def actions_in_sight(brain):
    """What it does with an enemy in sight: +1 is toward that, and -1j clockwise around it."""
    samples, _ = pulling.fly_observed(brain, seed=1)
    seen = np.flatnonzero(samples["senses"][:, MODULE.sensors.index("ship1.seen")])
    return pulling.actions_in(samples[seen])


def show_flying(server, name, fly):
    """Call `fly` again and again, in fast-forward, until a player has met enemies enough."""
    admin, eye = server.admin(), server.join("Onlooker", role="spectator")
    seat = next(one.seat for one in ask(admin, GetStatus()).players if one.name == name)
    partners = [ask(admin, AddPartner("ace")).text for _ in range(2)]
    ask(admin, SetPace(MAX_SPEED))
    met = set()

    def enough():
        fly()
        if snapshot := eye.snapshot:
            ships = unpack(snapshot).ships
            places = {s["seat"]: complex(s["x"], s["y"]) for s in ships[ships["alive"]]}
            me = places.pop(seat, np.inf)
            if any(abs(place - me) < SIGHT for place in places.values()):
                met.add(snapshot.tick // 60)
        return len(met) > 4 * LEAST_SECONDS_IN_SIGHT

    until(enough)
    for request in (SetPace(1), *map(Remove, partners)):
        ask(admin, request)
    eye.close()
