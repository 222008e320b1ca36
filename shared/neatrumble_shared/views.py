"""What a scripted pilot sees and does, alike on a live server and in a duel. See docs/api.md."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neatrumble_shared.controls import Controls
from neatrumble_shared.errors import UserError
from neatrumble_shared.world import World

Point = tuple[float, float]


class Ship(NamedTuple):
    name: str
    kind: str  # "person", "bot" or "script"
    team: int  # 0 for none
    x: float
    y: float
    vx: float
    vy: float
    heading: float
    shield: float  # as a share of full; so too the hull
    hull: float
    score: int


class Asteroid(NamedTuple):
    x: float
    y: float
    radius: float


class Shot(NamedTuple):
    x: float
    y: float
    heading: float
    weapon: str
    own: bool


class Hill(NamedTuple):
    x: float
    y: float
    radius: float
    holder: int  # a team, or 0


class Observation(NamedTuple):
    values: NDArray[np.float32]
    ahead: complex  # the x axis of its frame, in the world


class Senses:
    """One view's way to its sensors. It remembers the frame that they were last read in."""

    def __init__(self, read: Callable[[tuple[str, ...], str], Observation]) -> None:
        self.read = read
        self.ahead: complex | None = None


class View(NamedTuple):
    """What a window would show. Units are pixels, seconds and radians; y runs down."""

    tick: int
    me: Ship | None  # None while waiting to respawn
    ships: list[Ship]  # the others that are alive, nearest first, but for enemies behind walls
    asteroids: list[Asteroid]
    shots: list[Shot]
    powerup: Point | None
    beacon: Point | None
    phase: str  # "fight", "countdown" or "standings"
    scores: dict[int, int]  # by team, in a mode that has teams
    hill: Hill | None  # in that mode alone
    wave: int  # 0 outside waves
    senses: Senses

    def sense(self, sensors: Sequence[str], frame: str = "target") -> NDArray[np.float32]:
        """The observation that an environment with these sensors would give."""
        names = (sensors,) if isinstance(sensors, str) else tuple(sensors)
        values, self.senses.ahead = self.senses.read(names, frame)
        return values

    def act(self, action: ArrayLike) -> dict[str, Any]:
        """The keywords of `fly` for an environment's action, in the frame that was last sensed."""
        if self.senses.ahead is None or np.shape(action) != (5,):
            raise UserError("act takes five numbers, after a call of sense on the same view")
        move_x, move_y, fire_x, fire_y, mine = np.asarray(action, float).tolist()
        move, fire = (complex(*s) * self.senses.ahead for s in ((move_x, move_y), (fire_x, fire_y)))
        return {"move": (move.real, move.imag), "fire": (fire.real, fire.imag), "mine": mine > 0.5}


PilotFunction = Callable[[View], Mapping[str, Any] | None]


def as_function(pilot: Any) -> PilotFunction:
    """A policy, which has `sensors` and a `frame`, takes observations in place of views."""
    if hasattr(pilot, "sensors") and hasattr(pilot, "frame"):
        return lambda view: view.act(pilot(view.sense(pilot.sensors, pilot.frame)))
    function: PilotFunction = pilot
    return function


def controls_of(keywords: object) -> Controls:
    """From what a pilot function has returned. Sticks are cut to length 1."""
    given = {} if keywords is None else keywords
    try:
        if isinstance(given, Mapping) and given.keys() <= {"move", "fire", "mine"}:
            sticks = (given.get(stick, (0, 0)) for stick in ("move", "fire"))
            move, fire = (complex(float(x), float(y)) for x, y in sticks)
            if math.isfinite(abs(move) + abs(fire)):
                move, fire = move / max(abs(move), 1), fire / max(abs(fire), 1)
                return Controls(move.real, move.imag, fire.real, fire.imag, bool(given.get("mine")))
    except (TypeError, ValueError):
        pass
    raise UserError(
        'a pilot returns a dictionary such as {"move": (1, 0), "fire": (0, 1), "mine": False}, '
        f"with finite numbers, not {keywords!r:.80}"
    )


def in_sight(me: Ship, others: list[Ship], world: World) -> list[Ship]:
    """The nearest first, without the enemies that walls hide."""
    if world.walls:
        behind = world.hides_ships(complex(me.x, me.y), [complex(s.x, s.y) for s in others])
        seen = zip(others, behind, strict=True)
        others = [ship for ship, hidden in seen if not hidden or ship.team == me.team != 0]
    return sorted(others, key=lambda ship: math.hypot(ship.x - me.x, ship.y - me.y))
