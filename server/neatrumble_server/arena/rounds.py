"""A round: its countdown, the scores and the end of its fight, and its standings."""

from neatrumble_server.arena.events import announce
from neatrumble_server.arena.hill import contest_hill
from neatrumble_server.arena.state import (
    ELIMINATION,
    HOLD_HILL,
    KILLS,
    NOBODY,
    WAVES,
    Arena,
)
from neatrumble_server.arena.waves import call_wave, takes_part, tend_wave
from neatrumble_server.compiled import inner, lean_kernel
from neatrumble_shared.events import ROUND_WON
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import ATTACKERS, COUNTDOWN, DEFENDERS, FIGHT, STANDINGS


@lean_kernel
def begin_round(arena: Arena) -> None:
    """Every score is 0, and everybody spawns afresh."""
    world = arena.worlds[0]
    world.round_ticks = world.shots = world.hill_holder = world.wave = world.wave_wait = 0
    world.phase = COUNTDOWN if world.countdown_ticks else FIGHT
    world.phase_wait = world.countdown_ticks
    for seat in range(world.seats):
        ship = arena.ships[seat]
        ship.alive, ship.respawn_wait, ship.score = False, 0, 0
    for number in range(len(arena.teams)):
        team = arena.teams[number]
        team.score = team.losses = team.hill_ticks = 0
    if world.goal == WAVES:
        call_wave(arena, 1)


@inner
def wait_between_fights(arena: Arena) -> None:
    world = arena.worlds[0]
    world.phase_wait -= 1
    if world.phase_wait <= 0 and world.phase == COUNTDOWN:
        world.phase = FIGHT
    elif world.phase_wait <= 0:
        world.round_number += 1
        begin_round(arena)


@inner
def judge_round(arena: Arena) -> None:
    world = arena.worlds[0]
    world.round_ticks += 1
    if world.goal == KILLS:
        _judge_ships(arena)
    elif world.goal == ELIMINATION:
        _judge_elimination(arena)
    elif world.goal == WAVES:
        _judge_wave(arena)
    else:
        _judge_teams(arena)


@inner
def _judge_ships(arena: Arena) -> None:
    world = arena.worlds[0]
    if world.winning_score > 0:
        for seat in range(world.seats):
            if arena.ships[seat].score >= world.winning_score:
                _end_fight(arena, seat, arena.ships[seat].team)
                return


@inner
def _judge_teams(arena: Arena) -> None:
    """A ship that destroys itself is a point for the other team too, or it could deny them one."""
    world, one, two = arena.worlds[0], arena.teams[1], arena.teams[2]
    if world.goal == HOLD_HILL:
        contest_hill(arena)
        one.score, two.score = one.hill_ticks // TICK_RATE, two.hill_ticks // TICK_RATE
    else:
        one.score, two.score = two.losses, one.losses
    reached = 0 < world.winning_score <= max(one.score, two.score)
    if (reached and one.score != two.score) or 0 < world.limit_ticks <= world.round_ticks:
        _end_fight(arena, NOBODY, leading_team(arena))


@lean_kernel
def leading_team(arena: Arena) -> int:
    """Of teams 1 and 2, or 0 if they are level."""
    lead = arena.teams[1].score - arena.teams[2].score
    return 0 if lead == 0 else 1 if lead > 0 else 2


@inner
def _judge_elimination(arena: Arena) -> None:
    world = arena.worlds[0]
    survivor, contested, wiped_out = NOBODY, False, False
    for seat in range(world.seats):
        arena.teams[arena.ships[seat].team].score = 0
    for seat in range(world.seats):
        ship = arena.ships[seat]
        arena.teams[ship.team].score += ship.alive
        if ship.alive and takes_part(ship):
            contested |= survivor not in (NOBODY, ship.team)
            survivor = ship.team
    for seat in range(world.seats):
        wiped_out |= takes_part(arena.ships[seat]) and arena.ships[seat].team != survivor
    if wiped_out and not contested:
        _end_fight(arena, NOBODY, max(survivor, 0))
    elif 0 < world.limit_ticks <= world.round_ticks:
        _end_fight(arena, NOBODY, 0)


@inner
def _judge_wave(arena: Arena) -> None:
    world = arena.worlds[0]
    tend_wave(arena)
    if world.wave_wait > 0:
        return
    if arena.teams[ATTACKERS].score == 0 and world.wave == world.winning_score:
        _end_fight(arena, NOBODY, DEFENDERS)
    elif arena.teams[ATTACKERS].score == 0:
        call_wave(arena, world.wave + 1)
    elif arena.teams[DEFENDERS].score == 0:
        _end_fight(arena, NOBODY, ATTACKERS)


@inner
def _end_fight(arena: Arena, seat: int, team: int) -> None:
    world = arena.worlds[0]
    announce(arena, ROUND_WON, seat, team, NOBODY, 0.0, 0.0)
    world.winning_seat, world.winning_team, world.shots = seat, team, 0
    arena.teams[team].rounds += 1
    world.phase, world.phase_wait = STANDINGS, world.standings_ticks
    for other in range(world.seats):
        ship = arena.ships[other]
        ship.vx = ship.vy = ship.move_x = ship.move_y = ship.fire_x = ship.fire_y = 0.0
    if world.standings_ticks == 0:
        wait_between_fights(arena)
