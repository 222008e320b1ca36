"""Recordings of scripted pilots, and a look at how a brain flies."""

from functools import cache

import numpy as np

from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recording import MODULE, Recording
from neatrumble_server.training import imitation
from neatrumble_shared.wire.limits import LEAST_SECONDS_IN_SIGHT, MAX_SPEED
from neatrumble_shared.wire.requests import AddPartner, GetStatus, Remove, SetPace
from neatrumble_shared.wire.snapshot import unpack
from tests.support.servers import ask, until


@cache
def recording_of(habit, company=9, seed=1):
    match = Match(16, seed)
    seat = match.add_pilot(habit)
    match.recordings[seat] = Recording()
    for _ in range(company):
        match.add_pilot("hunter")
    match.step(120 * 60)
    return match.recordings[seat].packed()


def actions_in_sight(brain):
    """What it does with an enemy in sight: +1 is toward that, and -1j clockwise around it."""
    samples = imitation.fly_observed(brain, seed=1)
    seen = np.flatnonzero(samples["senses"][:, MODULE.sensors.index("ship1.seen")])
    return imitation.actions_in(samples[seen])


def show_flying(server, name, fly):
    """Keep calling `fly` with a move stick, in fast-forward, until the player can teach a bot."""
    admin, eye = server.admin(), server.join("Onlooker", role="spectator")
    seat = next(one.seat for one in ask(admin, GetStatus()).players if one.name == name)
    partners = [ask(admin, AddPartner("miner")).text for _ in range(3)]
    ask(admin, SetPace(MAX_SPEED))

    def enough():
        if eye.snapshot:  # keep to the middle, where the miners cross and do little harm
            ships = unpack(eye.snapshot).ships
            for ship in ships[ships["seat"] == seat]:
                fly(
                    *(
                        0.5 - float(ship[axis]) / eye.roster.map.fitted(eye.roster.room).size
                        for axis in "xy"
                    )
                )
        met = {one.seat: one.in_sight for one in eye.pulse.standings} if eye.pulse else {}
        return met.get(seat, 0) > 2 * LEAST_SECONDS_IN_SIGHT  # the oldest are being forgotten

    until(enough)
    for request in (SetPace(1), *map(Remove, partners)):
        ask(admin, request)
    eye.close()
