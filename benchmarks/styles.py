"""Three ways of fighting that no bot is trained or tuned against: a test of all-round strength.

Keep them unseen. Nothing outside the benchmarks may use them, and they never change. Like the
scripted pilots they see 500 px and decide at every fourth tick. Run this file for their duels
with those pilots.
"""

import argparse
import math

import numpy as np

from neatrumble_server.arena.state import NOBODY, OUTSIDE
from neatrumble_server.arena.watch import nearest_enemy
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.simulation import advance
from neatrumble_server.compiled import Record, inner, lean_kernel, table
from neatrumble_server.training.duels import SHIPS_A_SIDE, Duel, count_losses, duel_rollouts
from neatrumble_shared.errors import unknown
from neatrumble_shared.rules import (
    DT,
    LASER,
    ROCKET,
    SCRIPTED_PILOTS,
    SHIELD,
    SIGHT,
    TICK_RATE,
    TICKS_PER_DECISION,
    TOP_SPEED,
    WEAPONS,
)

STYLES = ("alpha", "bravo", "charlie")

_SHOT_SPEED = WEAPONS[LASER].speed
_BLAST = WEAPONS[ROCKET].blast


class _Memory(Record):
    """What a ship's pilot keeps from one decision to the next."""

    withdrawing: bool
    hand: float  # 1 or −1: the side that it favours
    until: float  # when it next changes its mind, in seconds


def duel_style(brain: Pilot, style: str, minutes: float = 30, seed: int = 0) -> Duel:
    """`training.duels.duel`, with the brain as side A and a style as side B."""
    if style not in STYLES:
        raise unknown("style", style, STYLES)
    losses = []
    for rollout in duel_rollouts([brain], [brain], minutes, seed):
        match = Match(2 * SHIPS_A_SIDE, rollout.seed, watched=False)
        for _ in range(SHIPS_A_SIDE):
            match.add_pilot(brain, side=0)
            match.add_person(side=1)
        memories = table(_Memory, 2 * SHIPS_A_SIDE)
        memories["hand"] = np.random.default_rng(rollout.seed).choice([-1, 1], len(memories))
        ticks = round(rollout.seconds * TICK_RATE)
        _fly(match.arena, match.buffers, STYLES.index(style), memories, ticks)
        losses.append(match.arena.ships["lost"])
    return count_losses(losses, minutes)


@lean_kernel
def _fly(arena, buffers, style, memories, ticks):
    world = arena.worlds[0]
    for _ in range(ticks):
        for seat in range(-world.tick % TICKS_PER_DECISION, world.seats, TICKS_PER_DECISION):
            if arena.ships[seat].pilot == OUTSIDE:
                _decide(arena, seat, style, memories[seat])
        advance(arena, buffers, 1)


@inner
def _decide(arena, seat, style, memory):
    """Places, velocities and sticks are complex numbers: 1j turns one by a right angle."""
    ship = arena.ships[seat]
    ship.mine = False
    move = fire = 0j
    enemy, distance = nearest_enemy(arena, seat)
    if not ship.alive:
        memory.withdrawing = False
    elif style == 2:
        move, fire = _charlie(arena, seat, memory)
    elif distance > SIGHT:
        memory.withdrawing = False
        move = _roam(arena, ship)
    elif style == 1:
        move, fire = _bravo(arena, ship, arena.ships[enemy], memory)
    else:
        move, fire = _alpha(arena, ship, arena.ships[enemy], memory)
    if ship.weapon == ROCKET and distance < _BLAST:
        fire = 0j
    move /= max(abs(move), 1.0)
    ship.move_x, ship.move_y, ship.fire_x, ship.fire_y = move.real, move.imag, fire.real, fire.imag


@inner
def _alpha(arena, ship, target, memory):
    """Makes fast passes along its target's flank, drops a mine, flies on and comes round again."""
    now, offset = arena.worlds[0].tick * DT, _place(target) - _place(ship)
    toward, velocity = _unit(offset), _velocity(ship)
    closing = (velocity / toward).real
    if memory.withdrawing:
        memory.withdrawing = now < memory.until or ship.shield < 0.4 * SHIELD
    elif abs(offset) < 260 and closing < 0 and abs(velocity) > 120:
        memory.withdrawing, memory.until = True, now + 1.0
    if abs(velocity) > 60:
        memory.hand = math.copysign(1.0, (velocity / toward).imag)
    if memory.withdrawing:
        course = _unit(velocity) + toward * complex(-0.4, 0.5 * memory.hand)
        ship.mine = closing < -60 and abs(offset) < 350
    else:
        course = offset + toward * 1j * memory.hand * 230
    move = 1.5 * _unit(course) + _keep_clear(arena, ship, 110.0)
    return move, _aim(ship, target, 1.0)


@inner
def _bravo(arena, ship, target, memory):
    """Snipes from beside an asteroid, and ducks behind it until its shield is back."""
    here, threat = _place(ship), _place(target)
    memory.withdrawing = ship.shield < (0.9 if memory.withdrawing else 0.65) * SHIELD
    post, least = here + 200 * _unit(here - threat) * complex(1, memory.hand), SIGHT
    for index in range(len(arena.asteroids)):
        rock = arena.asteroids[index]
        behind = _unit(_place(rock) - threat)
        hand = math.copysign(1.0, ((here - _place(rock)) / behind).imag)
        bearing = behind if memory.withdrawing else behind * complex(0.35, 0.94 * hand)
        spot = _place(rock) + bearing * (rock.radius + 50)
        effort = abs(spot - here) + max(250 - abs(spot - threat), 0.0)
        if abs(_place(rock) - here) < SIGHT and effort < least:
            post, least = spot, effort
    move = (2.5 * (post - here) - _velocity(ship)) / 150
    move = move / max(abs(move), 1.0) + _keep_clear(arena, ship, 40.0)
    return move, 0j if _hidden(arena, here, threat) else _aim(ship, target, 0.85)


@inner
def _charlie(arena, seat, memory):
    """Grabs power-ups, and zigzags in on the weakest ship in sight while sweeping it with fire."""
    world, ship = arena.worlds[0], arena.ships[seat]
    now, here = world.tick * DT, _place(ship)
    if now >= memory.until:
        memory.hand, memory.until = -memory.hand, now + 1.1 + 0.5 * math.sin(7.3 * now + seat)
    prey, least = NOBODY, math.inf
    for other_seat in range(world.seats):
        other = arena.ships[other_seat]
        distance = abs(_place(other) - here)
        effort = distance + 2 * other.shield + SIGHT * (other.protection > 0)
        if other.alive and other_seat != seat and distance <= SIGHT and effort < least:
            prey, least = other_seat, effort
    move, fire = _roam(arena, ship), 0j
    if prey != NOBODY:
        target = arena.ships[prey]
        offset = _place(target) - here
        press = min((abs(offset) - (220 if ship.weapon == ROCKET else 130)) / 150, 0.7)
        move = 1.5 * _unit(offset) * complex(press, memory.hand) + _keep_clear(arena, ship, 90.0)
        fire = _aim(ship, target, 0.9 + 0.3 * math.sin(9 * now))
    prize = complex(world.powerup_x, world.powerup_y) - here
    if world.powerup_weapon and ship.weapon == LASER and abs(prize) <= SIGHT:
        move = 2 * _unit(prize) - _velocity(ship) / TOP_SPEED + _keep_clear(arena, ship, 60.0)
    return move, fire


@inner
def _roam(arena, ship):
    width = arena.worlds[0].width
    inward = complex(0.5, 0.5) - _place(ship) / width
    return complex(ship.hx, ship.hy) + inward + _keep_clear(arena, ship, 120.0)


@inner
def _keep_clear(arena, ship, berth):
    """A push away from the asteroids and walls that the ship is about to come near."""
    soon, width, push = _place(ship) + 0.35 * _velocity(ship), arena.worlds[0].width, 0j
    for index in range(len(arena.asteroids)):
        rock = arena.asteroids[index]
        away = soon - _place(rock)
        if away.real**2 + away.imag**2 < (rock.radius + berth) ** 2:
            push += 3 * _unit(away) * min(1.3 - (abs(away) - rock.radius) / berth, 1.0)
    inside = complex(
        min(max(soon.real, berth), width - berth), min(max(soon.imag, berth), width - berth)
    )
    return push + 2 * (inside - soon) / berth


@inner
def _hidden(arena, here, there):
    """Whether an asteroid lies between two places."""
    way, length = _unit(there - here), abs(there - here)
    for index in range(len(arena.asteroids)):
        rock = arena.asteroids[index]
        seen = (_place(rock) - here) / way
        if 0 < seen.real < length and abs(seen.imag) < rock.radius:
            return True
    return False


@inner
def _aim(ship, target, lead):
    """`lead` is the share of the target's movement to allow for."""
    offset, drift = _place(target) - _place(ship), lead * _velocity(target) / _SHOT_SPEED
    return _unit(offset + drift * abs(offset + drift * abs(offset)))


@inner
def _place(body):
    return complex(body.x, body.y)


@inner
def _velocity(body):
    return complex(body.vx, body.vy)


@inner
def _unit(vector):
    return vector / abs(vector) if vector else 1 + 0j


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("Ships that the script loses : ships that the style loses")
    for style in STYLES:
        for script in SCRIPTED_PILOTS:
            duel = duel_style(script, style, options.minutes, options.seed)
            ratio = duel.a_lost / max(duel.b_lost, 1)
            print(f"{style:8} {script:8} {ratio:6.2f}  {duel.a_lost} : {duel.b_lost}")


if __name__ == "__main__":
    main()
