"""Examples of how a bot flies its courses, which refinement in fights must go on matching."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.simulation import attach_trace
from neatrumble_server.bots.traces import new_traces
from neatrumble_server.neat.layers import Singles
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_arena import CourseArena
from neatrumble_shared.courses import Course

_DECISIONS = 2500  # on each course
_WOBBLE = 0.4  # on the stick, so that the examples also show how to recover from a slip


class Repertoire(NamedTuple):
    champion: Brain
    courses: Sequence[Course]


def course_senses(repertoire: Repertoire, rng: np.random.Generator) -> list[Singles]:
    """By module: the bias and the inputs at each decision."""
    genomes, seen = repertoire.champion.genomes, []
    width = max(genome.first_output for genome in genomes)
    outputs = max(len(genome.outputs) for genome in genomes)
    for course in repertoire.courses:
        traces = new_traces(len(genomes), _DECISIONS, width, outputs, len(COLUMNS))
        arena = CourseArena(course, traces)
        arena.seat(repertoire.champion)
        for module, genome in enumerate(genomes):
            traces.taps[module, : genome.first_output] = range(genome.first_output)
            sticks = np.flatnonzero([name in ("move.x", "move.y") for name in genome.outputs])
            traces.noise[module][:, sticks] = rng.normal(0, _WOBBLE, (_DECISIONS, len(sticks)))
            attach_trace(arena.buffers, 0, module, module)
        while traces.counts[0] < _DECISIONS:
            arena.fly(draw_seed(rng))
        seen.append(traces.inputs)
    joined = np.concatenate(seen, axis=1)
    return [joined[module, :, : genome.first_output] for module, genome in enumerate(genomes)]
