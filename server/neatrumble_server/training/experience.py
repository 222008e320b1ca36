"""What PPO learns from: the decisions of ships that fly with noise on their outputs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.simulation import BrainBuffers, attach_trace
from neatrumble_server.bots.traces import Traces, new_traces
from neatrumble_server.compiled import Bools, Floats, Ints
from neatrumble_server.neat.layers import Layers, Singles
from neatrumble_shared.layouts import Module

# By output: the noise's spread, and the lowest and highest values that are of use. Sideways, the
# fire stick aims, which is delicate; ahead, it is the trigger.
_NOISE = {
    "move.x": (0.6, -2.0, 2.0),
    "move.y": (0.6, -2.0, 2.0),
    "shoot.x": (0.5, -1.5, 1.5),
    "shoot.y": (0.15, -1.5, 1.5),
    "mine": (0.3, -0.6, 1.3),
    "hold": (0.0, -np.inf, np.inf),
}
_CHOICE, _NEXT_STATE = (0.2, 0.0, 1.0), (0.0, 0.0, 1.0)


class Noise(NamedTuple):
    """By output."""

    spread: Singles
    lowest: Singles
    highest: Singles

    @property
    def tolerances(self) -> Singles:
        """For distillation. An output matters as finely as it is explored."""
        return np.where(self.spread > 0, self.spread, _CHOICE[0]).astype(np.float32)


def noise_of(module: Module) -> Noise:
    rows = [
        _NEXT_STATE if "next." in name else _NOISE.get(name, _CHOICE) for name in module.outputs
    ]
    return Noise(*np.array(rows, np.float32).T.copy())


class Experience(NamedTuple):
    """A row for each decision. One ship's are consecutive."""

    inputs: Singles  # as `Layers.taps` lists them
    means: Singles  # the network's outputs
    noise: Singles  # what was added to them
    rewards: Floats  # until the ship's next decision
    truncated: Bools  # a ship's last row, which only values the one before it
    terminated: Bools  # nothing follows it, as when a course's flight has ended
    tasks: Ints  # numbered. Advantages are scaled within each, or one would drown the others


class Task(Protocol):
    """Fights, or courses."""

    noises: list[Noise]  # by module

    def roll_out(self, actors: Genomes) -> list[Experience]:
        """Fly with noise on the outputs. Return what each module met."""


class Recorder:
    """A trace for each module of each of some ships."""

    def __init__(
        self, actors: Genomes, noises: Sequence[Noise], ships: int, decisions: int
    ) -> None:
        self._noises, self._taps = noises, [len(Layers(actor).taps) for actor in actors]
        traced = [np.r_[Layers(a).taps, a.first_output : a.first_hidden] for a in actors]
        outputs = max(len(actor.outputs) for actor in actors)
        width = max(map(len, traced))
        self.traces = new_traces(len(actors) * ships, decisions, width, outputs, len(COLUMNS))
        # The same arrays, by module and ship.
        self.by_module = Traces._make(
            part.reshape(len(actors), ships, *part.shape[1:]) for part in self.traces
        )
        for taps, tapped in zip(self.by_module.taps, traced, strict=True):
            taps[:, : len(tapped)] = tapped

    def attach(self, buffers: BrainBuffers, seat: int, ship: int) -> None:
        modules, ships = self.by_module.counts.shape
        for module in range(modules):
            attach_trace(buffers, seat, module, module * ships + ship)

    def draw_noise(self, rng: np.random.Generator) -> None:
        """For the decisions that have yet to be taken."""
        parts = zip(self._noises, self.by_module.noise, self.by_module.counts, strict=True)
        for (spread, _, _), noise, counts in parts:
            fresh = rng.standard_normal((*noise.shape[:2], len(spread)), np.float32) * spread
            ahead = np.arange(noise.shape[1]) >= counts[:, None]
            np.copyto(noise[..., : len(spread)], fresh, where=ahead[..., None])

    def experience(self, module: int) -> Experience:
        """With the points that its traces earned for rewards. Each ship's last row is truncated."""
        counts, _, _, noise, inputs, earned = (part[module] for part in self.by_module)
        taken = np.arange(noise.shape[1]) < counts[:, None]
        rows, taps, outputs = inputs[taken], self._taps[module], len(self._noises[module].spread)
        last = np.zeros(len(rows), np.bool_)
        last[np.cumsum(counts[counts > 0]) - 1] = True
        return Experience(
            rows[:, :taps],
            rows[:, taps : taps + outputs].copy(),
            noise[taken],
            np.diff(earned[taken], append=0.0),
            last,
            np.zeros_like(last),
            np.zeros(len(last), np.int64),
        )

    def keep_last(self) -> None:
        """A ship's last decision has yet to earn its reward, which is often its death."""
        traces = self.traces
        flown = np.flatnonzero(traces.counts)
        for part in (traces.inputs, traces.noise, traces.earned):
            part[flown, 0] = part[flown, traces.counts[flown] - 1]
        traces.counts[flown] = 1
