"""Everything in an arena, as arrays that kernels change in place. Timers count ticks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.compiled import Floats, Ints, Record, Table, table
from neatrumble_shared.dials import DIALS, UNASKED
from neatrumble_shared.geometry import Capsule
from neatrumble_shared.rules import SCRIPTED_PILOTS

# Who flies a seat. An OUTSIDE pilot's controls are written into the ship between ticks.
EMPTY, OUTSIDE, BRAIN, TURRET, HUNTER, ACE, MINER, ORBITER, VETERAN = range(9)
SCRIPTS = {name: TURRET + index for index, name in enumerate(SCRIPTED_PILOTS)}

NOBODY = -1

# A shot is booked to the episode that fired it, so a ship keeps several rows of tallies open.
TALLY_ROWS_PER_SEAT = 4
MAX_EVENTS = 1024
STRIP_WIDTH = 64
# More than a ship can have in flight: 67 double-laser bolts and 8 mines.
_SHOTS_PER_SEAT = 96


class Body(Record):
    x: float
    y: float
    vx: float
    vy: float
    radius: float
    mass: float
    last_x: float
    last_y: float


class Asteroid(Body):
    home_x: float
    home_y: float


class Ship(Body):
    alive: bool
    mine: bool
    person: bool  # bots near this ship count the time as spent in a person's company
    beacon: bool  # the one that this ship senses: the world's, or its squad's
    beacon_x: float
    beacon_y: float
    hx: float  # unit heading
    hy: float
    move_x: float
    move_y: float
    fire_x: float
    fire_y: float
    shield: float
    full_shield: float
    hull: float
    pilot: int
    team: int  # 0 for none; team-mates cannot hurt each other
    side: int  # of a duel: changes no rule, only what counts as `lost`
    weapon: int
    first_weapon: int
    reload: int
    mine_reload: int
    recharge_wait: int
    protection: int
    respawn_wait: int
    score: int
    kills: int
    deaths: int
    lost: int
    tally_row: int  # the row of `Arena.tallies` that this ship's deeds go to


class Shot(Body):
    impact_time: float  # share of this tick at which it hits something, or above 1
    impact: int
    weapon: int
    owner: int
    tally_row: int
    life: int
    serial: int


class Event(Record):
    kind: int  # from `neatrumble_shared.events`
    seat: int
    other: int
    weapon: int
    x: float
    y: float


class Spot(Record):
    """A place where a ship can spawn."""

    x: float
    y: float
    room: float  # at least so far from walls and edges


class World(Record):
    width: float  # and height
    tick: int
    seats: int  # no seat from this one on is taken
    shots: int  # how many rows of `Arena.shots` are in flight
    shots_fired: int
    events: int  # how many rows of `Arena.events` are unread; the reader sets it to 0
    winning_score: int  # 0 for endless
    round_number: int
    round_ticks: int
    elimination_ticks: int  # above 0: nobody respawns, and a round lasts at most this long
    winning_team: int  # of the last elimination round, 0 if time ran out
    stop_at_round: int  # `advance` returns early when this round begins
    powerup_weapon: int  # 0 while there is none
    powerup_wait: int
    powerup_delay: int  # after a pick-up
    powerup_x: float
    powerup_y: float
    beacon: bool  # the shared one, which a ship is given with its seat
    beacon_x: float
    beacon_y: float
    hill_x: float
    hill_y: float
    hill_radius: float  # 0 if the map has none


class Arena(NamedTuple):
    worlds: Table[World]  # one row
    ships: Table[Ship]
    asteroids: Table[Asteroid]
    shots: Table[Shot]
    events: Table[Event]
    tallies: Floats  # row, column of `arena.tally`
    goals: Floats  # seat, dial: the amount asked, or UNASKED
    amounts: Floats  # seat, dial: the amount shown lately
    rng: Ints  # the state of the kernels' random numbers
    strips: Ints  # scratch space of `arena.broad_phase`
    moves: Floats  # scratch space of `arena.veteran`: x, y and cost
    walls: Sequence[Capsule]  # as an array of records
    wall_index: Ints  # see `arena.walls`
    spots: Table[Spot]
    spot_ranges: Ints  # by team, then for anywhere: the first of its spots, and how many


def allocate(seats: int, seed: int) -> Arena:
    """Make an arena with no map. `arena.seating.new_arena` makes one that is ready to run."""
    unmapped = np.zeros((0, 0), np.int64)
    return Arena(
        worlds=table(World, 1),
        ships=table(Ship, seats),
        asteroids=table(Asteroid, 0),
        shots=table(Shot, seats * _SHOTS_PER_SEAT),
        events=table(Event, MAX_EVENTS),
        tallies=np.zeros((seats * TALLY_ROWS_PER_SEAT + 1, len(COLUMNS))),
        goals=np.full((seats, len(DIALS)), UNASKED),
        amounts=np.zeros((seats, len(DIALS))),
        rng=np.array([seed]),
        moves=np.zeros((9, 3)),
        strips=unmapped,
        walls=(),
        wall_index=unmapped,
        spots=table(Spot, 0),
        spot_ranges=unmapped,
    )
