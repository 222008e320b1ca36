"""Waves: the nth sends n attackers for each defender, as many at a time as have seats."""

from neatrumble_server.arena.state import EMPTY, Arena, Ship
from neatrumble_server.compiled import inner
from neatrumble_server.rng import below
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import ATTACKERS, DEFENDERS

_BREAK_TICKS = 3 * TICK_RATE


@inner
def takes_part(ship: Ship) -> bool:
    """Nobody can beat a ship that is parked, or a newcomer who has yet to touch the controls."""
    return ship.pilot != EMPTY and not ship.parked and not ship.newcomer


@inner
def call_wave(arena: Arena, wave: int) -> None:
    world = arena.worlds[0]
    world.wave, world.wave_wait = wave, 1 if wave == 1 else _BREAK_TICKS
    for seat in range(world.seats):
        ship = arena.ships[seat]
        if ship.team == ATTACKERS:
            # Those whose wait ends first are sent, so that it is not always the same bots.
            ship.alive, ship.respawn_wait = False, below(arena.rng, TICK_RATE)


@inner
def tend_wave(arena: Arena) -> None:
    """Count the ships that each team has left.

    While a team has no pilots the wave waits, and once all defenders have left it is the first.
    """
    world = arena.worlds[0]
    (seated, defenders), (_, attackers) = _pilots(arena, DEFENDERS), _pilots(arena, ATTACKERS)
    if defenders == 0 or attackers == 0:
        call_wave(arena, world.wave if seated else 1)
    if world.wave_wait > 0:
        world.wave_wait -= defenders > 0 and attackers > 0
        arena.teams[DEFENDERS].allowance = world.lives * defenders
        arena.teams[ATTACKERS].allowance = world.wave * defenders
        arena.teams[DEFENDERS].losses = arena.teams[ATTACKERS].losses = 0
    for number in (DEFENDERS, ATTACKERS):
        team = arena.teams[number]
        team.score = max(team.allowance - team.losses, 0)


@inner
def _pilots(arena: Arena, team: int) -> tuple[int, int]:
    """How many it has, and how many of those take part."""
    seated = present = 0
    for seat in range(arena.worlds[0].seats):
        ship = arena.ships[seat]
        if ship.pilot != EMPTY and ship.team == team:
            seated, present = seated + 1, present + takes_part(ship)
    return seated, present


@inner
def needs_attacker(arena: Arena) -> bool:
    flying = 0
    for seat in range(arena.worlds[0].seats):
        flying += arena.ships[seat].alive and arena.ships[seat].team == ATTACKERS
    return arena.worlds[0].wave_wait == 0 and flying < arena.teams[ATTACKERS].score
