"""Pulling a brain of any layout toward a ghost, while it keeps what it knows.

The brain flies, and at each decision the ghost says what it would have done. Only that part of the
difference is learned which follows the broad situation, such as the enemy's range. So the brain
takes on where to fly and when to shoot, and keeps its own way of dodging and aiming.
"""

from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.ghost import Actions, Sticks, agreement, ghost_actions
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recording import MODULE, SAMPLE, Observer, Samples
from neatrumble_server.bots.simulation import advance
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.layers import Layers, Singles
from neatrumble_server.neat.regression import fitted, outputs_of
from neatrumble_server.rng import draw_seed
from neatrumble_shared.layouts import DIRECTIONS, MAX_MODULES, Module
from neatrumble_shared.rules import SCRIPTED_PILOTS, TICKS_PER_DECISION

# A pull changes where the brain finds itself, so it flies again before the next.
_PULLS, _SHARE, _DECAY = 3, 0.6, 0.001
_DECISIONS, _SEATS = 750, 13
_PUPILS = np.arange(0, _SEATS, TICKS_PER_DECISION)  # these seats decide in the same tick
_SITUATION = [
    MODULE.sensors.index(name)
    for name in ("ship1.near", "self.shield", "enemy.dx", "enemy.dy", "powerup.dx", "powerup.dy")
]
_SEEN = MODULE.sensors.index("ship1.seen")
_COMPASS = np.array([*(np.exp(1j * np.radians(int(way))) for way in DIRECTIONS[:-1]), 0])


class _Decisions(NamedTuple):
    """One module's, a row for each sample."""

    inputs: Singles  # as `Layers.taps` lists them
    turn: Sticks  # from the samples' frame into the module's


def pulled(brain: Brain, ghost: Brain, rng: np.random.Generator) -> tuple[Brain, float]:
    """Return the new brain, and how often it agrees with the ghost."""
    for _ in range(_PULLS):
        samples, by_module = fly_observed(brain, draw_seed(rng))
        shown, genomes = ghost_actions(ghost, samples), []
        for module, genome, decisions in zip(
            brain.layout.modules, brain.genomes, by_module, strict=True
        ):
            targets = _targets(module, genome, decisions, samples, shown)
            genomes.append(fitted(genome, decisions.inputs, targets, _DECAY, rng))
        brain = brain._replace(genomes=tuple(genomes))
    samples, _ = fly_observed(brain, draw_seed(rng))
    return brain, float(agreement(actions_in(samples), ghost_actions(ghost, samples)).mean())


def fly_observed(brain: Brain, seed: int) -> tuple[Samples, list[_Decisions]]:
    """Return what the brain sensed and did, and what went into each of its modules."""
    match, observer = Match(_SEATS, seed, watched=False), Observer()
    for seat in range(_SEATS):
        match.add_pilot(brain if seat in _PUPILS else SCRIPTED_PILOTS[seat % len(SCRIPTED_PILOTS)])
    arena, buffers = match.arena, match.buffers
    rows = np.add.outer(_PUPILS * MAX_MODULES, range(len(brain.genomes)))
    samples = np.zeros((_DECISIONS, len(_PUPILS)), SAMPLE)
    alive, ships, values, views = np.zeros(samples.shape, bool), [], [], []
    for moment, living in zip(samples, alive, strict=True):
        living[:] = arena.ships["alive"][_PUPILS]
        for place in np.flatnonzero(living).tolist():
            observer.observe(arena, int(_PUPILS[place]), moment, place)
        advance(arena, buffers, TICKS_PER_DECISION)
        ships.append(arena.ships[_PUPILS])
        values.append(buffers.values[rows])
        views.append(buffers.sensing.views[rows])
    samples = samples[alive]
    after, held, frames = (np.array(part)[alive] for part in (ships, values, views))
    # The controls that answer these senses, not those that were still held.
    for stick in ("move", "fire"):
        samples[stick] = after[f"{stick}_x"] + 1j * after[f"{stick}_y"]
    samples["mine"] = after["mine"]
    turns = samples["ahead"] / (frames["ahead_x"] + 1j * frames["ahead_y"]).T
    taps = (Layers(genome).taps for genome in brain.genomes)
    return samples, [
        _Decisions(held[:, m, tapped].astype("f"), turns[m]) for m, tapped in enumerate(taps)
    ]


def actions_in(samples: Samples) -> Actions:
    return Actions(
        samples["move"] / samples["ahead"], samples["fire"] / samples["ahead"], samples["mine"]
    )


def _targets(
    module: Module, genome: Genome, decisions: _Decisions, samples: Samples, shown: Actions
) -> Singles:
    """The module's own outputs, moved toward what was shown."""
    outputs, done = outputs_of(genome, decisions.inputs), actions_in(samples)
    situation = _situation(samples)
    move, fire = (stick / np.maximum(abs(stick), 1) for stick in shown[:2])
    for control in module.controls:
        places = np.flatnonzero([name.partition(".")[0] == control for name in module.outputs])
        if control == "mine":
            gap = (shown.mine != done.mine) * (1.5 * shown.mine - 0.25 - outputs[:, places[0]])
            outputs[:, places[0]] += _SHARE * _explained(gap, situation).real
            continue
        wanted, own = (move, done.move) if control == "move" else (fire * shown.firing, done.fire)
        # While both fire, the brain's aim stands.
        differ = True if control == "move" else shown.firing != done.firing
        if module.decoder == "directions":
            course = (own + _explained(differ * (wanted - own), situation)) * decisions.turn
            chosen = np.eye(len(_COMPASS))[abs(course[:, None] - _COMPASS).argmin(1)]
            outputs[:, places] += _SHARE * (chosen - outputs[:, places])
            continue
        # An output may lie far past the end of its stick, and has all that way to come back.
        reach = np.maximum(np.hypot(*outputs[:, places].T), 1)
        step = _SHARE * _explained(differ * (wanted - own) * reach, situation) * decisions.turn
        outputs[:, places] += np.column_stack([step.real, step.imag])
    return outputs


def _situation(samples: Samples) -> Floats:
    """A few senses, apart for the times with and without an enemy in sight."""
    senses = samples["senses"].astype(float)
    broad, seen = np.column_stack([np.ones(len(senses)), senses[:, _SITUATION]]), senses[:, [_SEEN]]
    return np.column_stack([broad * seen, broad * (1 - seen)])


def _explained(gaps: Sticks, situation: Floats) -> Sticks:
    """The part of the gaps that a linear function of the situation accounts for."""
    explained: Sticks = situation @ np.linalg.lstsq(situation, gaps, rcond=0.01)[0]
    return explained
