"""Tactics that make a brain fly more like a ghost.

The brain flies, and at each decision the ghost says what it would have done. The difference is
fitted by a few genes. So the brain takes on where to fly and when to shoot, and keeps its own way
of dodging and aiming.
"""

import numpy as np

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.ghost import Actions, agreement, ghost_actions
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recording import MODULE, SAMPLE, Observer, Samples
from neatrumble_server.bots.simulation import advance
from neatrumble_server.bots.tactics import NO_TACTICS, SENSES, URGES
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import BIAS, Genome, with_links
from neatrumble_server.neat.sums import weighted_sum
from neatrumble_server.rng import draw_seed
from neatrumble_shared.rules import SCRIPTED_PILOTS, TICKS_PER_DECISION

# New genes change where the brain finds itself, so it flies again before the next fit.
_ROUNDS = 3
_DECISIONS, _SEATS = 750, 13
_PUPILS = np.arange(0, _SEATS, TICKS_PER_DECISION)  # these seats decide in the same tick
_CONDITIONS = [s for s in SENSES if s.sensor in ("ship1.near", "self.shield")]
_MOVES = [urge for urge in URGES if urge.name in ("circle", "approach", "powerup")]
_RIDGE, _WEAKEST_GENE = 0.02, 0.3
_TRIGGER_SHARE = 0.6

Link = tuple[str, str, float]


def imitation(brain: Brain, ghost: Brain, rng: np.random.Generator) -> dict[str, Genome]:
    """By urge: the genes to add to the brain's tactics."""
    weights: dict[tuple[str, str], float] = {}
    for _ in range(_ROUNDS):
        genes = with_links(NO_TACTICS, [(*ends, weight) for ends, weight in weights.items()])
        samples = fly_observed(with_genes(brain, genes), draw_seed(rng))
        for sense, urge, weight in _fit(samples, ghost_actions(ghost, samples)):
            weights[sense, urge] = weights.get((sense, urge), 0.0) + weight
    by_urge: dict[str, list[Link]] = {}
    for (sense, urge), weight in weights.items():
        if abs(weight) >= _WEAKEST_GENE:
            by_urge.setdefault(urge, []).append((sense, urge, weight))
    return {urge: with_links(NO_TACTICS, links) for urge, links in by_urge.items()}


def with_genes(brain: Brain, genes: Genome) -> Brain:
    return brain._replace(tactics=weighted_sum([brain.tactics, genes], [1, 1]))


def likeness(brain: Brain, ghost: Brain, seed: int) -> float:
    samples = fly_observed(brain, seed)
    return float(agreement(actions_in(samples), ghost_actions(ghost, samples)).mean())


def fly_observed(brain: Brain, seed: int) -> Samples:
    """Return what the brain sensed and did."""
    match, observer = Match(_SEATS, seed, watched=False), Observer()
    for seat in range(_SEATS):
        match.add_pilot(brain if seat in _PUPILS else SCRIPTED_PILOTS[seat % len(SCRIPTED_PILOTS)])
    arena, samples = match.arena, np.zeros((_DECISIONS, len(_PUPILS)), SAMPLE)
    alive = np.zeros(samples.shape, bool)
    for moment, living in zip(samples, alive, strict=True):
        living[:] = arena.ships["alive"][_PUPILS]
        for place in np.flatnonzero(living).tolist():
            observer.observe(arena, int(_PUPILS[place]), moment, place)
        advance(arena, match.buffers, TICKS_PER_DECISION)
        # The controls that answer these senses, not those that were still held.
        after = arena.ships[_PUPILS]
        for stick in ("move", "fire"):
            moment[stick] = after[f"{stick}_x"] + 1j * after[f"{stick}_y"]
        moment["mine"] = after["mine"]
    return samples[alive]


def actions_in(samples: Samples) -> Actions:
    return Actions(
        samples["move"] / samples["ahead"], samples["fire"] / samples["ahead"], samples["mine"]
    )


def _fit(samples: Samples, shown: Actions) -> list[Link]:
    """The genes that best account for what the ghost would have done otherwise."""
    sensed = dict(zip(MODULE.sensors, samples["senses"].astype(float).T, strict=True))
    # The target frame points at the nearest enemy in sight.
    sensed["ship1.dx"], sensed["ship1.dy"] = sensed["ship1.seen"], np.zeros(len(samples))
    sources = [BIAS, *(sense.sensor for sense in _CONDITIONS)]
    conditions = np.column_stack(
        [np.ones(len(samples)), *((sensed[s.sensor] - s.usual) / s.spread for s in _CONDITIONS)]
    )
    pulls = [
        sum(gain * (sensed[f"{way}x"] + 1j * sensed[f"{way}y"]) for way, gain in urge.pulls)
        for urge in _MOVES
    ]
    design = np.hstack([conditions * np.array(pull)[:, None] for pull in pulls])
    done = actions_in(samples)
    gaps = shown.move / np.maximum(abs(shown.move), 1) - done.move
    weights = [*_ridge(np.vstack([design.real, design.imag]), np.r_[gaps.real, gaps.imag]) * 1.5]
    for wanted, own in ((shown.firing, done.firing), (shown.mine, done.mine)):
        weights += [*_ridge(conditions, _TRIGGER_SHARE * (wanted.astype(float) - own))]
    ends = [(s, urge) for urge in (*(u.name for u in _MOVES), "fire", "mine") for s in sources]
    return [(*pair, float(weight)) for pair, weight in zip(ends, weights, strict=True)]


def _ridge(design: Floats, targets: Floats) -> Floats:
    gram = design.T @ design + _RIDGE * len(design) * np.eye(design.shape[1])
    return np.asarray(np.linalg.solve(gram, design.T @ targets))
