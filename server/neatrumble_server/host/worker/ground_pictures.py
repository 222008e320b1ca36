"""A training ground's flights, as messages."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.compiled import Floats
from neatrumble_server.training.courses import flights
from neatrumble_server.training.courses.ground import TrainingGround
from neatrumble_shared.wire import flights as wire
from neatrumble_shared.wire.messages import Flights, Paths

_MOST_THINGS = 300
_PATH_POINTS = 80  # of each of the flights that are only sketched
_STATES = {
    flights.WAITING: wire.WAITING,
    flights.FLYING: wire.FLYING,
    flights.SUCCEEDED: wire.SUCCEEDED,
    flights.FAILED: wire.FAILED,
}


def pack_flights(ground: TrainingGround, tick: int, picked: Sequence[int]) -> Flights:
    poses = ground.poses()
    members, states = poses.member.tolist(), [_STATES[state] for state in poses.state.tolist()]
    learners = wire.pack(
        wire.LEARNER,
        member=members,
        x=poses.x,
        y=poses.y,
        heading=poses.heading,
        state=states,
        age=poses.ticks,
    )
    in_full = [members.index(member) for member in picked if member in members]
    others = [s for s, state in enumerate(states) if state == wire.FLYING and s not in in_full]
    things: list[tuple[float, ...]] = []
    for slot in (*in_full, *others):
        if len(things) < _MOST_THINGS:
            things += _things(ground, slot, in_full=slot in in_full)
    names = wire.THING.names or ()
    columns = np.array(things).reshape(-1, len(names)).T
    return Flights(tick, learners, wire.pack(wire.THING, **dict(zip(names, columns, strict=True))))


def _things(ground: TrainingGround, slot: int, *, in_full: bool) -> list[tuple[float, ...]]:
    """Sixty learners' turrets would lie on each other, and their asteroids hide the course."""
    around = ground.surroundings(slot)
    things: list[tuple[float, ...]] = [
        (slot, x, y, heading, wire.OWN_SHOT if own else wire.FOES_SHOT, 0)
        for x, y, heading, own in around.shots.tolist()
    ]
    for foe, (x, y, heading, alive) in zip(
        ground.course.opponents, around.opponents.tolist(), strict=True
    ):
        if in_full or (alive and foe.pilot != "turret"):
            things.append((slot, x, y, heading, wire.FOE if alive else wire.WRECK, 0))
    if in_full:
        things += [(slot, x, y, 0, wire.ASTEROID, r) for x, y, r in around.asteroids.tolist()]
    return things


def pack_paths(ground: TrainingGround) -> Paths:
    paths = ground.last_flights()
    sketches = [(_pack(path.poses, _PATH_POINTS), bool(path.success)) for path in paths]
    best = ground.best_flight().poses
    return Paths(_pack(best, len(best)), sketches)


def _pack(poses: Floats, most: int) -> bytes:
    points = poses[np.linspace(0, len(poses) - 1, min(len(poses), most)).round().astype(int)]
    return wire.pack(wire.POINT, x=points[:, 0], y=points[:, 1])
