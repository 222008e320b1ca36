"""What a ship notes at each decision: its nearest enemy, and how it is spending its time."""

import math

from neatrumble_server.arena.damage import allied, is_target
from neatrumble_server.arena.dials import (
    APPROACH_DIAL,
    BEACON_DIAL,
    FIRE_DIAL,
    follow_dials,
    is_asked,
)
from neatrumble_server.arena.hill import is_on_hill
from neatrumble_server.arena.state import NOBODY, Arena
from neatrumble_server.arena.tally import (
    ALIVE,
    ALONE,
    APPROACH,
    BEACON,
    BEACONED,
    BLIND_FIRE,
    COMPANY,
    GUARD,
    HILL,
    SECONDS,
    SPEED,
    STUCK,
    TOGETHER,
)
from neatrumble_server.arena.walls import is_hidden, room_at
from neatrumble_server.compiled import inner
from neatrumble_shared.rules import (
    DECISION_SECONDS,
    FIRE_THRESHOLD,
    SHIELDED_RADIUS,
    SIGHT,
    TOP_SPEED,
)

_CONTACT = SHIELDED_RADIUS + 8  # from a ship's centre; one that leans on a wall makes small hops
_CLOSE = 160.0  # keeping nearer to a friend than this earns no more
_CRAWL = 0.1  # of top speed


@inner
def nearest_enemy(arena: Arena, seat: int) -> tuple[int, float]:
    """Return its seat and distance: NOBODY and a great distance if there is none."""
    ship = arena.ships[seat]
    nearest, least = NOBODY, 1e12
    for other_seat in range(arena.worlds[0].seats):
        other = arena.ships[other_seat]
        squared = (other.x - ship.x) ** 2 + (other.y - ship.y) ** 2
        hostile = is_target(ship, other) & (other_seat != seat)
        if hostile & (squared < least):
            nearest, least = other_seat, squared
    return nearest, math.sqrt(least)


@inner
def nearest_in_sight(
    arena: Arena, seat: int, enemy: int, distance: float, reach: float
) -> tuple[int, float]:
    """Given what `nearest_enemy` found, pass over those within reach that walls hide."""
    ship = arena.ships[seat]
    if distance > reach or not is_hidden(
        arena, ship.x, ship.y, arena.ships[enemy].x, arena.ships[enemy].y
    ):
        return enemy, distance
    nearest, least = NOBODY, reach * reach
    for other_seat in range(arena.worlds[0].seats):
        other = arena.ships[other_seat]
        squared = (other.x - ship.x) ** 2 + (other.y - ship.y) ** 2
        hostile = is_target(ship, other) & (other_seat != seat)
        candidate = hostile & (squared < least) & (other_seat != enemy)
        if candidate and not is_hidden(arena, ship.x, ship.y, other.x, other.y):
            nearest, least = other_seat, squared
    return nearest, 1e6 if nearest == NOBODY else math.sqrt(least)


@inner
def has_owner(arena: Arena, seat: int) -> bool:
    """Whether it has one who is flying."""
    owner = arena.ships[seat].owner
    return owner not in (NOBODY, seat) and arena.ships[owner].alive


@inner
def _to_team_mate(arena: Arena, seat: int) -> float:
    ship, least = arena.ships[seat], 1e12
    for other_seat in range(arena.worlds[0].seats):
        other = arena.ships[other_seat]
        if other.alive & (other_seat != seat) & allied(ship, other):
            least = min(least, (other.x - ship.x) ** 2 + (other.y - ship.y) ** 2)
    return math.sqrt(least)


@inner
def _closeness(distance: float, reach: float) -> float:
    return min(max((reach - distance) / (reach - _CLOSE), 0.0), 1.0)


@inner
def keep_time(arena: Arena, seat: int, enemy: int, distance: float) -> None:
    world, ship = arena.worlds[0], arena.ships[seat]
    tally = arena.tallies[ship.tally_row]
    tally[SECONDS] += DECISION_SECONDS
    if not ship.alive:
        return
    speed = math.sqrt(ship.vx**2 + ship.vy**2) / TOP_SPEED
    nearness, at_beacon = max(1.0 - distance / SIGHT, 0.0), 0.0
    tally[ALIVE] += DECISION_SECONDS
    tally[SPEED] += speed * DECISION_SECONDS
    tally[APPROACH] += nearness * DECISION_SECONDS
    if speed < _CRAWL and room_at(arena, ship.x, ship.y, _CONTACT) < _CONTACT:
        tally[STUCK] += DECISION_SECONDS
    on_hill = is_on_hill(world, ship)
    tally[HILL] += on_hill * DECISION_SECONDS
    if ship.team != 0:
        tally[TOGETHER] += _closeness(_to_team_mate(arena, seat), SIGHT) * DECISION_SECONDS
    if has_owner(arena, seat):
        owner = arena.ships[ship.owner]
        away = math.sqrt((owner.x - ship.x) ** 2 + (owner.y - ship.y) ** 2)
        tally[GUARD] += _closeness(away, 2 * SIGHT) * DECISION_SECONDS
    if distance >= SIGHT:
        sent = is_asked(arena, seat, APPROACH_DIAL) or is_asked(arena, seat, BEACON_DIAL)
        if not (sent or on_hill):
            tally[ALONE] += DECISION_SECONDS
        firing = ship.fire_x**2 + ship.fire_y**2 > FIRE_THRESHOLD**2
        if firing and not is_asked(arena, seat, FIRE_DIAL):
            tally[BLIND_FIRE] += DECISION_SECONDS
    elif arena.ships[enemy].person:
        tally[COMPANY] += DECISION_SECONDS
    if ship.beacon:
        away = math.sqrt((ship.beacon_x - ship.x) ** 2 + (ship.beacon_y - ship.y) ** 2)
        at_beacon = max(1.0 - 2 * away / world.width, 0.0)
        tally[BEACONED] += DECISION_SECONDS
        tally[BEACON] += at_beacon * DECISION_SECONDS
    follow_dials(arena, seat, speed, nearness, at_beacon)
