"""Random numbers inside kernels (SplitMix64). The state is an array of one integer."""

import math

import numpy as np

from neatrumble_server.compiled import Ints, inner


@inner
def scramble(value: int) -> int:
    """Map an integer to an unrelated non-negative one."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@inner
def uniform(rng: Ints) -> float:
    """Draw from [0, 1)."""
    rng[0] = np.int64(np.uint64(rng[0]) + np.uint64(0x9E3779B97F4A7C15))
    return (scramble(rng[0]) >> 10) * 2.0**-53


@inner
def between(rng: Ints, low: float, high: float) -> float:
    return low + (high - low) * uniform(rng)


@inner
def below(rng: Ints, count: int) -> int:
    return int(uniform(rng) * count)


@inner
def normal(rng: Ints) -> float:
    return math.sqrt(-2.0 * math.log(1.0 - uniform(rng))) * math.cos(math.tau * uniform(rng))


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.bit_generator.random_raw()) >> 1
