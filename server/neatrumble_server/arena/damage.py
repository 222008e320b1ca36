"""Shields, hulls, deaths, and who is credited with them."""

from neatrumble_server.arena.events import announce
from neatrumble_server.arena.state import NOBODY, Arena, Ship
from neatrumble_server.arena.tally import DEATH, KILL, LOST, OWN_KILL, SHIELD_DOWN, SUICIDE
from neatrumble_server.compiled import inner
from neatrumble_shared.events import KILLED
from neatrumble_shared.rules import BARE_RADIUS, RESPAWN_DELAY, SHIELD_RECHARGE_DELAY, TICK_RATE

_RECHARGE_TICKS = round(SHIELD_RECHARGE_DELAY * TICK_RATE)
_RESPAWN_TICKS = round(RESPAWN_DELAY * TICK_RATE)


@inner
def allied(ship: Ship, other: Ship) -> bool:
    return ship.team != 0 and ship.team == other.team


@inner
def is_target(ship: Ship, other: Ship) -> bool:
    """Enemies would gather round a newcomer, and be waiting when its protection ends."""
    return other.alive & (not other.newcomer) & (not allied(ship, other))


@inner
def hurt(arena: Arena, seat: int, amount: float, culprit: int, tally_row: int, weapon: int) -> None:
    """Damage a living, unprotected ship. For an asteroid, culprit and weapon are NOBODY."""
    ship = arena.ships[seat]
    ship.recharge_wait = _RECHARGE_TICKS
    absorbed = min(ship.shield, amount)
    ship.shield -= absorbed
    ship.hull -= amount - absorbed
    if absorbed > 0 and ship.shield <= 0:
        ship.radius = BARE_RADIUS
        arena.tallies[ship.tally_row, SHIELD_DOWN] += 1
    if ship.hull < 0:
        _destroy(arena, seat, culprit, tally_row, weapon)


@inner
def _destroy(arena: Arena, seat: int, culprit: int, tally_row: int, weapon: int) -> None:
    ship = arena.ships[seat]
    ship.alive = False
    ship.hull = 0.0
    ship.respawn_wait = _RESPAWN_TICKS
    ship.deaths += 1
    arena.teams[ship.team].losses += 1
    arena.tallies[ship.tally_row, DEATH] += 1
    if culprit in (NOBODY, seat):
        ship.score -= 1
        ship.lost += 1
        arena.tallies[ship.tally_row, LOST] += 1
        arena.tallies[ship.tally_row, SUICIDE] += 1
    else:
        killer = arena.ships[culprit]
        killer.score += 1
        killer.kills += 1
        ship.lost += killer.side != ship.side
        arena.tallies[ship.tally_row, LOST] += killer.side != ship.side
        arena.tallies[tally_row, OWN_KILL] += killer.side == ship.side
        arena.tallies[tally_row, KILL] += 1
    announce(arena, KILLED, seat, culprit, weapon, ship.x, ship.y)
