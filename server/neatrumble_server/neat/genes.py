"""Node and link genes, and their innovation numbers.

A node's id is a hash of its name, or of the link that it split. A link's innovation number is a
hash of its two nodes' ids. The same innovation therefore gets the same number in every run, with
no table of history to grow, and genomes from different runs line up without renumbering.
"""

import hashlib
from functools import lru_cache

from neatrumble_server.compiled import Record, Short, inner
from neatrumble_server.rng import scramble

SIGMOID, TANH, LINEAR, RELU, STEP, CLAMPED = range(6)
ACTIVATIONS = ("sigmoid", "tanh", "linear", "relu", "step", "clamped")

MAX_NODES = 512
MAX_LINKS = 16_384  # enough for two layers of 64 nodes, as Stable-Baselines3 makes by default
MAX_WEIGHT = 1e6


class Node(Record):
    """Nodes run in order of depth: 0 for the bias and inputs, 1 for outputs, others between."""

    id: int
    depth: float
    plasticity: float  # scales mutation of the links into it; below 1, they are never removed
    activation: int


class Link(Record):
    """A link that does not lead deeper is recurrent: it carries the previous activation's value."""

    innovation: int
    weight: float
    source: Short  # index into the genome's nodes
    target: Short
    enabled: bool


@lru_cache(maxsize=4096)
def named_id(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) >> 1


@inner
def innovation(source_id: int, target_id: int) -> int:
    return scramble(scramble(source_id) ^ target_id)
