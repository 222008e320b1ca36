"""Exploring: a network flies with noise on its outputs, and each decision is written down."""

from typing import NamedTuple

import numpy as np

from neatrumble_server.compiled import Floats, Ints, inner
from neatrumble_server.neat.layers import Singles


class Traces(NamedTuple):
    """A trace is one module of one ship. Only decisions taken alive are in it."""

    counts: Ints  # by trace: decisions so far
    taps: Ints  # trace, column: which of the network's values go into `inputs`
    points: Floats  # trace, tally column: what the module is paid
    noise: Singles  # trace, decision, output: added to the network's outputs
    inputs: Singles  # trace, decision, column
    earned: Floats  # trace, decision: all points up to then


def new_traces(traces: int, decisions: int, taps: int, outputs: int, columns: int) -> Traces:
    return Traces(
        np.zeros(traces, np.int64),
        np.zeros((traces, taps), np.int64),
        np.zeros((traces, columns)),
        np.zeros((traces, decisions, outputs), np.float32),
        np.zeros((traces, decisions, taps), np.float32),
        np.zeros((traces, decisions)),
    )


NO_TRACES = new_traces(0, 0, 0, 0, 0)


@inner
def explore(traces: Traces, trace: int, tally: Floats, values: Floats, first_output: int) -> None:
    """Call it after the network has run. Noise for outputs that the module lacks must be 0."""
    decision = traces.counts[trace]
    if decision == traces.noise.shape[1]:
        return
    traces.counts[trace] += 1
    inputs, taps, noise = (
        traces.inputs[trace, decision],
        traces.taps[trace],
        traces.noise[trace, decision],
    )
    for column in range(len(taps)):
        inputs[column] = values[taps[column]]
    earned = 0.0
    for column in range(len(tally)):
        earned += tally[column] * traces.points[trace, column]
    traces.earned[trace, decision] = earned
    for output in range(min(len(noise), len(values) - first_output)):
        values[first_output + output] += noise[output]
