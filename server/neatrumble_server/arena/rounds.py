"""When a round ends: at a winning score or, in elimination, when one team is left."""

from neatrumble_server.arena.events import announce
from neatrumble_server.arena.state import EMPTY, NOBODY, Arena
from neatrumble_server.compiled import inner
from neatrumble_shared.events import ROUND_WON


@inner
def judge_round(arena: Arena) -> None:
    world = arena.worlds[0]
    world.round_ticks += 1
    if world.elimination_ticks > 0:
        _judge_elimination(arena)
    elif world.winning_score > 0:
        for seat in range(world.seats):
            if arena.ships[seat].score >= world.winning_score:
                _end_round(arena, seat, arena.ships[seat].team)
                return


@inner
def _judge_elimination(arena: Arena) -> None:
    world = arena.worlds[0]
    seated = living = survivor = 0
    for seat in range(world.seats):
        ship = arena.ships[seat]
        if ship.pilot != EMPTY:
            seated |= 1 << ship.team
        if ship.alive:
            living |= 1 << ship.team
            survivor = ship.team
    decided = living != seated and living & (living - 1) == 0
    if decided or world.round_ticks >= world.elimination_ticks:
        world.winning_team = survivor if decided else 0
        _end_round(arena, NOBODY, world.winning_team)
        world.shots = 0
        for seat in range(world.seats):
            arena.ships[seat].alive = False
            arena.ships[seat].respawn_wait = 0


@inner
def _end_round(arena: Arena, seat: int, team: int) -> None:
    world = arena.worlds[0]
    announce(arena, ROUND_WON, seat, team, NOBODY, 0.0, 0.0)
    world.round_number += 1
    world.round_ticks = 0
    for other in range(world.seats):
        arena.ships[other].score = 0
