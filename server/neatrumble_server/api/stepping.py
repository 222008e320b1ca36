"""The kernels between agents and their arenas. Agents have an arena's first seats."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.arena.senses import (
    SensorBuffers,
    bind_sensors,
    new_sensor_buffers,
    read_sensors,
)
from neatrumble_server.arena.state import Arena
from neatrumble_server.arena.tally import LANDED, SECONDS
from neatrumble_server.bots.fitness import PERIOD, accuracy_edge
from neatrumble_server.bots.observing import Column, views_of
from neatrumble_server.bots.simulation import BrainBuffers, advance
from neatrumble_server.bots.urges import BUTTON_THRESHOLD
from neatrumble_server.compiled import Floats, Ints, Record, Table, inner, lean_kernel
from neatrumble_shared.layouts import MAX_INPUTS, Frame
from neatrumble_shared.rules import TICKS_PER_DECISION
from neatrumble_shared.scenarios import STANDINGS
from neatrumble_shared.sensors import sensor_range


class Agent(Record):
    ahead_x: float  # the x axis of its last observation, and so of its next action
    ahead_y: float
    steps: int
    earned: float  # in this episode
    reward: float
    terminated: bool
    truncated: bool
    # The rest are its infos.
    alive: bool
    won: bool
    success: bool
    score: int
    kills: int
    deaths: int
    lost: int
    opponents_lost: int
    team_score: int
    rival_score: int


class Observer(NamedTuple):
    sensing: SensorBuffers  # its first view has the frame of the actions
    places: Ints  # view, sensor: its column in an observation
    ranges: Floats  # column: lowest, highest
    readings: Floats  # scratch space


class Channel(NamedTuple):
    """One arena's rows of the batch's arrays."""

    agents: Table[Agent]
    actions: Floats
    observations: NDArray[np.float32]


def new_observer(columns: Sequence[Column], frame: Frame) -> Observer:
    views = views_of(columns, frame)
    sensing, places = new_sensor_buffers(len(views)), np.zeros((len(views), MAX_INPUTS), np.int64)
    for row, (look, group) in enumerate(views):
        bind_sensors(sensing, row, [columns[place].sensor for place in group], *look)
        places[row, : len(group)] = group
    ranges = np.array([sensor_range(column.sensor) for column in columns], float)
    return Observer(sensing, places, ranges, np.zeros(MAX_INPUTS))


@lean_kernel
def steer(arena: Arena, channel: Channel) -> None:
    for seat in range(len(channel.agents)):
        ship, agent, action = arena.ships[seat], channel.agents[seat], channel.actions[seat]
        ship.move_x, ship.move_y = _stick(agent, action[0], action[1])
        ship.fire_x, ship.fire_y = _stick(agent, action[2], action[3])
        ship.mine = action[4] > BUTTON_THRESHOLD


@inner
def _stick(agent: Agent, x: float, y: float) -> tuple[float, float]:
    """Cut to length 1, and turned into the world's frame."""
    length = max(math.hypot(x, y), 1.0)
    stick = complex(x / length, y / length) * complex(agent.ahead_x, agent.ahead_y)
    return stick.real, stick.imag


@lean_kernel
def observe(arena: Arena, observer: Observer, channel: Channel) -> None:
    """A ship that waits to respawn senses nothing: all zeros."""
    world, sensing, ranges, opponents_lost = arena.worlds[0], observer.sensing, observer.ranges, 0
    for seat in range(len(channel.agents), world.seats):
        opponents_lost += arena.ships[seat].lost
    for seat in range(len(channel.agents)):
        ship, agent, seen = arena.ships[seat], channel.agents[seat], channel.observations[seat]
        agent.alive, agent.score, agent.kills = ship.alive, ship.score, ship.kills
        agent.deaths, agent.lost, agent.opponents_lost = ship.deaths, ship.lost, opponents_lost
        agent.team_score = arena.teams[ship.team].score
        agent.rival_score = arena.teams[3 - ship.team].score
        agent.won = world.phase == STANDINGS and world.winning_team == ship.team
        if not ship.alive:
            for column in range(len(seen)):
                seen[column] = 0.0
            continue
        for row in range(len(sensing.views)):
            read_sensors(arena, seat, sensing, row, observer.readings)
            for sensor in range(sensing.views[row].sensors):
                column, reading = observer.places[row, sensor], observer.readings[sensor]
                seen[column] = min(max(reading, ranges[column, 0]), ranges[column, 1])
        agent.ahead_x, agent.ahead_y = sensing.views[0].ahead_x, sensing.views[0].ahead_y


@lean_kernel
def step_fight(
    arena: Arena,
    buffers: BrainBuffers,
    observer: Observer,
    channel: Channel,
    points: Floats,
    most_steps: int,
) -> None:
    """A whole step, since a call from Python costs about as much as the physics."""
    steer(arena, channel)
    advance(arena, buffers, TICKS_PER_DECISION)
    observe(arena, observer, channel)
    for seat in range(len(channel.agents)):
        agent, tally, earned = channel.agents[seat], arena.tallies[arena.ships[seat].tally_row], 0.0
        agent.steps += 1
        agent.terminated = arena.worlds[0].phase == STANDINGS
        agent.truncated = agent.steps >= most_steps and not agent.terminated
        for column in range(len(tally)):
            earned += tally[column] * points[column] * (column != LANDED)
        # Accuracy is a share and no count, so it is paid once, for the whole episode.
        if agent.terminated or agent.truncated:
            earned += points[LANDED] * accuracy_edge(tally) * tally[SECONDS] / PERIOD
        agent.reward, agent.earned = earned - agent.earned, earned
