"""A bot's champion outside the arena: observations in, actions out."""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neatrumble_server.arena.state import Arena, allocate
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.observing import ACTIONS, inputs_of
from neatrumble_server.bots.simulation import (
    BrainBuffers,
    apply_tactics,
    decide,
    install,
    new_brain_buffers,
)
from neatrumble_server.compiled import Floats, Ints, lean_kernel
from neatrumble_server.extras import require
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import MAX_INPUTS

_Agent = TypeVar("_Agent", bound=Hashable)
Actions = NDArray[np.float32]


class _Places(NamedTuple):
    """See `Inputs`."""

    heading: Ints
    taps: Ints
    headings: Ints
    tactics: Ints


class Policy:
    """It decides by the code that flies the bot in the game, with a memory for each agent."""

    def __init__(self, name: str, brain: Brain, form: Callable[[], str] | None = None) -> None:
        self._form = form
        inputs = inputs_of(brain)
        self.name, self.sensors, self.frame = name, inputs.sensors, inputs.frame
        self._brain, self._arena, self._buffers = brain, allocate(1, 0), new_brain_buffers(1)
        install(self._arena, self._buffers, [0], brain)
        taps = [np.pad(row, (0, MAX_INPUTS - len(row))) for row in inputs.taps]
        self._places = _Places(
            *(
                np.array(p, np.int64)
                for p in (inputs.heading, taps, inputs.headings, inputs.tactics)
            )
        )
        # For each module: its state, then its nodes' values.
        self._memory_shape = len(taps), 1 + max(len(genome.nodes) for genome in brain.genomes)
        self._by_row: Floats = np.zeros((0, *self._memory_shape))
        self._memories: dict[Hashable, Floats] = {}

    def __repr__(self) -> str:
        return f"<Policy {self.name!r}: {len(self.sensors)} sensors in the {self.frame} frame>"

    @overload
    def __call__(self, observations: Mapping[_Agent, ArrayLike]) -> dict[_Agent, Actions]: ...
    @overload
    def __call__(self, observations: ArrayLike) -> Actions: ...
    def __call__(
        self, observations: Mapping[_Agent, ArrayLike] | ArrayLike
    ) -> dict[_Agent, Actions] | Actions:
        """Take observations by agent, as rows, or just one. The actions come in the same form."""
        if isinstance(observations, Mapping):
            return self._by_agent(observations)
        rows = self._checked(observations)
        if len(self._by_row) != len(rows):
            self._by_row = np.zeros((len(rows), *self._memory_shape))
        return self._actions(rows, self._by_row).reshape(*np.shape(observations)[:-1], len(ACTIONS))

    def reset(self, rows: ArrayLike | None = None) -> None:
        """Forget the last episode: of every agent, or of the rows in a mask."""
        if rows is None:
            self._by_row[:], self._memories = 0, {}
        elif len(self._by_row) or self._memories:
            mask, count = np.ravel(rows), len(self._by_row)
            if len(mask) != count or not np.isin(mask, (0, 1)).all():
                raise UserError(f"a mask has True or False for each of the {count} rows last given")
            self._by_row[mask.astype(bool)] = 0

    def to_onnx(self) -> bytes:
        require("onnx", "writing ONNX")
        from neatrumble_server.api.onnx_model import onnx_model

        return onnx_model(self.name, self._brain, self._form() if self._form else None)

    def _by_agent(self, observations: Mapping[_Agent, ArrayLike]) -> dict[_Agent, Actions]:
        if not observations:
            return {}
        rows, blank = self._checked([*observations.values()]), np.zeros(self._memory_shape)
        if len(rows) != len(observations):
            raise UserError("observations by agent are one for each agent")
        memories = np.array([self._memories.get(agent, blank) for agent in observations])
        actions = self._actions(rows, memories)
        self._memories.update(zip(observations, memories, strict=True))
        return dict(zip(observations, actions, strict=True))

    def _checked(self, observations: object) -> Floats:
        try:
            values = np.array(observations, float, order="C")
        except (TypeError, ValueError):
            values = np.array(math.nan)
        if values.shape[-1:] != (len(self.sensors),) or not np.isfinite(values).all():
            raise UserError(
                f"an observation for {self.name} is {len(self.sensors)} finite numbers: "
                "make the environment with sensors=policy.sensors and frame=policy.frame"
            )
        return values.reshape(-1, len(self.sensors))

    def _actions(self, rows: Floats, memories: Floats) -> Actions:
        actions = np.zeros((len(rows), len(ACTIONS)), np.float32)
        _act(self._arena, self._buffers, self._places, rows, memories, actions)
        return actions


@lean_kernel
def _act(
    arena: Arena,
    buffers: BrainBuffers,
    places: _Places,
    observations: Floats,
    memories: Floats,
    actions: Actions,
) -> None:
    """The arena only lends a ship, whose sticks are set in the frame of the actions."""
    ship = arena.ships[0]
    for agent in range(len(observations)):
        seen, action = observations[agent], actions[agent]
        heading = complex(seen[places.heading[0]], seen[places.heading[1]])
        ship.move_x = ship.move_y = ship.fire_x = ship.fire_y = 0.0
        ship.mine = False
        for row in range(buffers.modules[0]):
            decoding, view = buffers.decodings[row], buffers.sensing.views[row]
            memory, values = memories[agent, row], buffers.values[row]
            if heading == 0:  # it waits to respawn
                memory[0] = 0
                continue
            own = complex(seen[places.headings[row, 0]], seen[places.headings[row, 1]])
            ahead = heading * own.conjugate()
            ahead /= max(abs(ahead), 1e-30)
            view.ahead_x, view.ahead_y, decoding.state = ahead.real, ahead.imag, int(memory[0])
            for node in range(decoding.nodes):
                values[node] = memory[1 + node]
            for sensor in range(view.sensors):
                values[1 + sensor] = seen[places.taps[row, sensor]]
            decide(buffers, row, ship, arena.tallies[0])
            memory[0] = decoding.state
            for node in range(decoding.nodes):
                memory[1 + node] = values[node]
        if heading != 0 and len(places.tactics):
            for sensor, place in enumerate(places.tactics):
                buffers.sensed[0, sensor] = seen[place] if place >= 0 else 0.0
            apply_tactics(buffers, 0, ship)
        action[0], action[1] = ship.move_x, ship.move_y
        action[2], action[3], action[4] = ship.fire_x, ship.fire_y, ship.mine
