"""Everything in an arena, as arrays that kernels change in place. Timers count ticks."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.compiled import Floats, Ints, Record, Table, table
from neatrumble_shared.dials import DIALS, UNASKED
from neatrumble_shared.geometry import Capsule
from neatrumble_shared.rules import MAX_SHIPS, SCRIPTED_PILOTS
from neatrumble_shared.scenarios import Goal

# Who flies a seat. An OUTSIDE pilot's controls are written into the ship between ticks.
EMPTY, OUTSIDE, BRAIN, TURRET, HUNTER, ACE, MINER, ORBITER, VETERAN = range(9)
SCRIPTS = {name: TURRET + index for index, name in enumerate(SCRIPTED_PILOTS)}

NOBODY = -1
MAX_TEAMS = MAX_SHIPS

GOALS = get_args(Goal)
KILLS, TEAM_KILLS, HOLD_HILL, ELIMINATION, WAVES = range(len(GOALS))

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
    parked: bool  # it keeps its seat and score, and does not spawn
    mine: bool
    person: bool  # bots near this ship count the time as spent in a person's company
    newcomer: bool  # protected, and passed over by enemies, until its controls are touched
    lapse: float  # the share of decisions in which it only keeps its course, and holds its fire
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
    owner: int  # the seat of the ship that it senses and guards, or NOBODY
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


class Team(Record):
    score: int
    losses: int  # ships, in this round or wave
    allowance: int  # in a wave: how many it has to lose
    hill_ticks: int
    rounds: int  # won


class World(Record):
    width: float  # and height
    tick: int
    seats: int  # no seat from this one on is taken
    shots: int  # how many rows of `Arena.shots` are in flight
    shots_fired: int
    events: int  # how many rows of `Arena.events` are unread; the reader sets it to 0
    goal: int  # this and the next five are the `Scenario`
    winning_score: int
    limit_ticks: int
    lives: int
    countdown_ticks: int
    standings_ticks: int
    round_number: int
    round_ticks: int  # of its fight
    phase: int
    phase_wait: int  # until the countdown or the standings end
    wave: int  # from 1
    wave_wait: int  # until its attackers come
    winning_team: int  # of the last round, or 0
    winning_seat: int  # of the last round, or NOBODY if it was a team's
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
    hill_holder: int  # a team, or 0


class Arena(NamedTuple):
    worlds: Table[World]  # one row
    ships: Table[Ship]
    asteroids: Table[Asteroid]
    shots: Table[Shot]
    events: Table[Event]
    tallies: Floats  # row, column of `arena.tally`
    goals: Floats  # seat, dial: the amount asked, or UNASKED
    amounts: Floats  # seat, dial: the amount shown lately
    pushes: Floats  # seat, dial: the state of its controller, see `arena.dials`
    teams: Table[Team]  # by number; the rounds of team 0 are those that no team won
    rng: Ints  # the state of the kernels' random numbers
    strips: Ints  # scratch space of `arena.broad_phase`
    moves: Floats  # scratch space of `arena.veteran`: x, y and cost
    walls: Sequence[Capsule]  # as an array of records
    wall_index: Ints  # see `arena.walls`
    spots: Table[Spot]
    spot_ranges: Ints  # by the rows of `arena.terrain`: the first of its spots, and how many
    hill_ways: Floats  # see `arena.hill`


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
        pushes=np.zeros((seats, len(DIALS), 3)),
        teams=table(Team, MAX_TEAMS + 1),
        rng=np.array([seed]),
        moves=np.zeros((9, 3)),
        strips=unmapped,
        walls=(),
        wall_index=unmapped,
        spots=table(Spot, 0),
        spot_ranges=unmapped,
        hill_ways=np.zeros((0, 0)),
    )
