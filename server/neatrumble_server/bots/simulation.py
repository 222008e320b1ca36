"""Brains inside the kernel, and the loop that flies every kind of pilot."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.scripts import follow_script
from neatrumble_server.arena.senses import (
    SensorBuffers,
    View,
    bind_sensors,
    new_sensor_buffers,
    read_sensors,
)
from neatrumble_server.arena.state import BRAIN, EMPTY, Arena, Ship
from neatrumble_server.arena.tick import tick
from neatrumble_server.arena.watch import keep_time, nearest_enemy, nearest_in_sight
from neatrumble_server.bots.brain import Brain, check_fit
from neatrumble_server.bots.tactics import MOVE_LIMIT
from neatrumble_server.bots.traces import NO_TRACES, Traces, explore
from neatrumble_server.bots.urges import (
    BUTTON_THRESHOLD,
    TACTICS_SENSORS,
    follow_urges,
    sensors_used,
)
from neatrumble_server.compiled import Floats, Ints, Record, Table, inner, lean_kernel, table
from neatrumble_server.neat.genes import MAX_NODES
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.network import MAX_WIRES, Program, Step, activate, wire_up
from neatrumble_server.rng import uniform
from neatrumble_shared.layouts import DIRECTIONS, MAX_MODULES, MAX_STATES, Module
from neatrumble_shared.rules import SIGHT, TICKS_PER_DECISION
from neatrumble_shared.scenarios import FIGHT

_ABSENT = -1
STATE_THRESHOLD = 0.6
# A seat has a row of `BrainBuffers` for each module that it may have, and last one for tactics.
ROWS, TACTICS = MAX_MODULES + 1, MAX_MODULES
_CHOICES = len(DIRECTIONS)
COMPASS = np.array(
    [*((math.cos(k * math.tau / 8), math.sin(k * math.tau / 8)) for k in range(8)), (0.0, 0.0)]
)


class Decoding(Record):
    """Where a module's network keeps what. The places are indices into its values."""

    program: int  # the row that holds its program, which ships with one brain share
    trace_row: int  # the row of `Traces` that it explores with, or _ABSENT
    nodes: int
    first_output: int
    move: int
    shoot: int
    mine: int
    hold: int
    directions: bool
    states: int
    state: int


class BrainBuffers(NamedTuple):
    """Module m of seat s has row s × ROWS + m; in `programs`, a run of rows."""

    modules: Ints  # by seat: how many
    sensing: SensorBuffers
    decodings: Table[Decoding]
    settings: Floats  # row, state: move x and y, fire x and y, mine
    programs: Program
    values: Floats
    sensed: Floats  # by seat: `TACTICS_SENSORS`
    traces: Traces


def new_brain_buffers(seats: int, traces: Traces = NO_TRACES) -> BrainBuffers:
    rows = seats * ROWS
    wires = rows * MAX_WIRES
    return BrainBuffers(
        np.zeros(seats, np.int64),
        new_sensor_buffers(rows),
        table(Decoding, rows),
        np.zeros((rows, MAX_STATES, 5)),
        Program(table(Step, rows * MAX_NODES), np.empty(wires), np.empty(wires, np.uint16)),
        np.empty((rows, 2 * MAX_NODES)),
        np.zeros((seats, len(TACTICS_SENSORS))),
        traces,
    )


class _Wiring(NamedTuple):
    """What a module needs whichever genome is in it."""

    sensing: SensorBuffers
    places: tuple[int, ...]
    settings: list[tuple[float, float, float, float, float]]


@lru_cache(maxsize=256)
def _wiring(module: Module) -> _Wiring:
    sensing = new_sensor_buffers(1)
    bind_sensors(sensing, 0, module.sensors, module.frame, module.radius)
    first_output = 1 + len(module.inputs)
    jobs = [name.partition(".")[0] for name in module.outputs]
    places = (
        first_output + jobs.index(job) if job in jobs else _ABSENT
        for job in ("move", "shoot", "mine", "hold")
    )
    settings = [(*state.move, *state.fire, float(state.mine)) for state in module.states]
    return _Wiring(sensing, (first_output, *places), settings)


def install(arena: Arena, buffers: BrainBuffers, seats: list[int], brain: Brain) -> None:
    """Put a brain in some seats, with its memory cleared. The first holds it for them all."""
    for seat in seats:
        install_tactics(arena, buffers, seat, brain)
    for index, (module, genome) in enumerate(zip(brain.layout.modules, brain.genomes, strict=True)):
        check_fit(genome, module)
        wiring, first = _wiring(module), seats[0] * ROWS + index
        directions, states = module.decoder == "directions", len(module.states)
        rewire(buffers, seats[0], index, genome)
        for seat in seats:
            row = seat * ROWS + index
            buffers.modules[seat] = len(brain.genomes)
            _look(buffers, row, wiring.sensing)
            buffers.decodings[row] = (
                first,
                _ABSENT,
                len(genome.nodes),
                *wiring.places,
                directions,
                states,
                0,
            )
            if states:
                buffers.settings[row, :states] = wiring.settings
            buffers.values[row, : 2 * len(genome.nodes)] = 0


def install_tactics(arena: Arena, buffers: BrainBuffers, seat: int, brain: Brain) -> None:
    """Give a seat a brain's tactics and goals, and leave its skills."""
    row, genome = seat * ROWS + TACTICS, brain.tactics
    arena.goals[seat], buffers.decodings[row] = brain.goals, 0
    if brain.has_urges:
        sensing, decoding = _senses(sensors_used(genome, brain.pushing)), buffers.decodings[row]
        _look(buffers, row, sensing)
        rewire(buffers, seat, TACTICS, genome)
        decoding.program, decoding.first_output = row, genome.first_output
        decoding.nodes, buffers.values[row, : 2 * len(genome.nodes)] = len(genome.nodes), 0


@lru_cache(maxsize=1024)
def _senses(used: tuple[str, ...]) -> SensorBuffers:
    """Reading sensors takes longer than running tactics, so those that are not used read 0."""
    sensing = new_sensor_buffers(1)
    names = [name if name in used else None for name in TACTICS_SENSORS]
    bind_sensors(sensing, 0, names, "world", SIGHT)
    return sensing


def _look(buffers: BrainBuffers, row: int, sensing: SensorBuffers) -> None:
    buffers.sensing.views[row] = sensing.views[0]
    buffers.sensing.wanted[row], buffers.sensing.taps[row] = sensing.wanted, sensing.taps


def rewire(buffers: BrainBuffers, seat: int, module: int, genome: Genome) -> None:
    """Give an installed module other weights, and leave its memory."""
    row, (steps, weights, sources) = seat * ROWS + module, buffers.programs
    program = Program(
        steps[row * MAX_NODES :], weights[row * MAX_WIRES :], sources[row * MAX_WIRES :]
    )
    wire_up(genome.nodes, genome.links, genome.first_output, program)


def attach_trace(buffers: BrainBuffers, seat: int, module: int, trace: int) -> None:
    buffers.decodings[seat * ROWS + module].trace_row = trace


class Thought(NamedTuple):
    """A network at its last decision."""

    values: Floats  # by node of its genome
    state: int  # index into the module's states, if it has any


def last_thoughts(buffers: BrainBuffers, seat: int, *, tactics: bool) -> list[Thought]:
    """By module, after that of the tactics if those are wanted."""
    modules = range(buffers.modules[seat])
    rows = [seat * ROWS + index for index in ((TACTICS, *modules) if tactics else modules)]
    return [
        Thought(buffers.values[row, : decoding.nodes].copy(), int(decoding.state))
        for row, decoding in zip(rows, buffers.decodings[np.array(rows)], strict=True)
    ]


@lean_kernel
def advance(arena: Arena, buffers: BrainBuffers, ticks: int) -> None:
    """Run the arena. Seats take turns to decide, so that every tick costs about the same."""
    world = arena.worlds[0]
    for _ in range(ticks):
        if world.round_number == world.stop_at_round:
            return
        for seat in range(-world.tick % TICKS_PER_DECISION, world.seats, TICKS_PER_DECISION):
            ship = arena.ships[seat]
            if ship.pilot == EMPTY or world.phase != FIGHT:
                continue
            enemy, distance = nearest_enemy(arena, seat)
            enemy, distance = nearest_in_sight(arena, seat, enemy, distance, SIGHT)
            keep_time(arena, seat, enemy, distance)
            if ship.lapse > 0 and uniform(arena.rng) < ship.lapse:
                ship.fire_x = ship.fire_y = 0.0
                ship.mine = False
            elif ship.pilot == BRAIN:
                _think(arena, buffers, seat)
            elif ship.pilot > BRAIN and ship.alive:
                follow_script(arena, seat, enemy, distance)
        tick(arena)


@inner
def _think(arena: Arena, buffers: BrainBuffers, seat: int) -> None:
    ship = arena.ships[seat]
    ship.move_x = ship.move_y = ship.fire_x = ship.fire_y = 0.0
    ship.mine = False
    for row in range(seat * ROWS, seat * ROWS + buffers.modules[seat]):
        if ship.alive:
            read_sensors(arena, seat, buffers.sensing, row, buffers.values[row, 1:])
            decide(buffers, row, ship, arena.tallies[ship.tally_row])
        else:
            buffers.decodings[row].state = 0
    if ship.alive and buffers.decodings[seat * ROWS + TACTICS].nodes:
        read_sensors(arena, seat, buffers.sensing, seat * ROWS + TACTICS, buffers.sensed[seat])
        apply_tactics(buffers, seat, ship)


@inner
def _program(buffers: BrainBuffers, decoding: Decoding) -> Program:
    steps, weights, sources = buffers.programs
    step, wire = decoding.program * MAX_NODES, decoding.program * MAX_WIRES
    steps = steps[step : step + decoding.nodes - decoding.first_output]
    return Program(steps, weights[wire:], sources[wire:])


@inner
def apply_tactics(buffers: BrainBuffers, seat: int, ship: Ship) -> None:
    """Call it after every module has decided, and `sensed` has been read."""
    decoding = buffers.decodings[seat * ROWS + TACTICS]
    values = buffers.values[seat * ROWS + TACTICS, : 2 * decoding.nodes]
    follow_urges(_program(buffers, decoding), values, buffers.sensed[seat], ship)


@inner
def decide(buffers: BrainBuffers, row: int, ship: Ship, tally: Floats) -> None:
    """Run a module whose sensors have been read, and set its controls on the ship."""
    decoding, view = buffers.decodings[row], buffers.sensing.views[row]
    values = buffers.values[row, : 2 * decoding.nodes]
    for state in range(decoding.states):
        values[1 + view.sensors + state] = state == decoding.state
    activate(_program(buffers, decoding), values)
    if decoding.trace_row != _ABSENT:
        explore(buffers.traces, decoding.trace_row, tally, values, decoding.first_output)
    if decoding.states:
        highest = _highest(values, decoding.first_output, decoding.states)
        if values[decoding.first_output + highest] > STATE_THRESHOLD:
            decoding.state = highest
    held = buffers.settings[row, decoding.state]
    if decoding.move != _ABSENT:
        limit = MOVE_LIMIT if buffers.decodings[row - row % ROWS + TACTICS].nodes else 1.0
        ship.move_x, ship.move_y = _stick(decoding, view, values, decoding.move, held[0:2], limit)
    holding = decoding.hold != _ABSENT and values[decoding.hold] > BUTTON_THRESHOLD
    if decoding.shoot != _ABSENT and not holding:
        ship.fire_x, ship.fire_y = _stick(decoding, view, values, decoding.shoot, held[2:4], 1.0)
    if decoding.mine != _ABSENT:
        ship.mine = values[decoding.mine] + (held[4] if decoding.states else 0.0) > BUTTON_THRESHOLD


@inner
def _highest(values: Floats, first: int, count: int) -> int:
    highest = 0
    for index in range(1, count):
        if values[first + index] > values[first + highest]:
            highest = index
    return highest


@inner
def _stick(
    decoding: Decoding, view: View, values: Floats, place: int, held: Floats, limit: float
) -> tuple[float, float]:
    """Decode a stick, and turn it from the module's frame into the world's."""
    x, y = values[place], values[place + 1]
    if decoding.directions:
        choice = _highest(values, place, _CHOICES)
        x, y = COMPASS[choice, 0], COMPASS[choice, 1]
    elif decoding.states:
        x, y = x + held[0], y + held[1]
    scale = limit / max(math.sqrt(x * x + y * y), limit)
    ahead_x, ahead_y = view.ahead_x * scale, view.ahead_y * scale
    return x * ahead_x - y * ahead_y, x * ahead_y + y * ahead_x
