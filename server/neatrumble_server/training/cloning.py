"""Fitting a network to a pilot function, by DAgger (Ross, Gordon and Bagnell, 2011).

The function flies first. Then the network does, and learns what the function would have done in
the places that it gets itself into.
"""

import numpy as np

from neatrumble_server.bots.brain import Brain, Pilot, output_nodes
from neatrumble_server.bots.ghost import Actions, agreement, invigorated, targets_of
from neatrumble_server.bots.recording import MODULE, SAMPLE, Observer, Samples
from neatrumble_server.bots.simulation import advance
from neatrumble_server.neat.genome import build_genome
from neatrumble_server.neat.regression import fitted, outputs_of
from neatrumble_server.neat.widening import widened
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.function_pilots import views_in
from neatrumble_server.training.rollouts import Rollout, set_up
from neatrumble_shared.layouts import Layout
from neatrumble_shared.rules import DECISION_SECONDS, SCRIPTED_PILOTS, TICKS_PER_DECISION
from neatrumble_shared.views import PilotFunction, controls_of

_ROUNDS, _SECONDS = 4, 30  # in each round, five ships meet each scripted pilot for so long
_HIDDEN, _STEPS, _DECAY = 32, 800, 1e-4
_SEATS = [0, 2, 4, 6, 8]


def _lesson(function: PilotFunction, pupil: Brain | None, rival: Pilot, seed: int) -> Samples:
    rollout = Rollout([pupil or function, rival] * len(_SEATS), _SECONDS, seed, powerups="early")
    (arena, buffers), observer, count = set_up(rollout), Observer(), 0
    decisions = round(_SECONDS / DECISION_SECONDS)
    samples = np.zeros(decisions * len(_SEATS), SAMPLE)
    for _ in range(decisions):
        for seat, view in views_in(arena, rollout.scenario, _SEATS).items():
            ship = arena.ships[seat]
            flown = ship.move_x, ship.move_y, ship.fire_x, ship.fire_y, ship.mine
            wanted = controls_of(function(view))
            observer.observe(arena, seat, samples, count)
            samples[["move", "fire", "mine"]][count] = (
                complex(*wanted[:2]),
                complex(*wanted[2:4]),
                wanted.mine,
            )
            ship.move_x, ship.move_y, ship.fire_x, ship.fire_y, ship.mine = (
                flown if pupil else wanted
            )
            count += 1
        advance(arena, buffers, TICKS_PER_DECISION)
    return samples[:count]


def clone(function: PilotFunction, seed: int) -> tuple[Brain, float]:
    """Also return the share of the time that it does as the function would, in its own flights."""
    rng, pupil, likeness = np.random.default_rng(seed), None, 0.0
    genome = widened(build_genome(MODULE.inputs, output_nodes(MODULE), ()), _HIDDEN, seed)
    samples = np.zeros(0, SAMPLE)
    for _ in range(_ROUNDS):
        new = [_lesson(function, pupil, rival, draw_seed(rng)) for rival in SCRIPTED_PILOTS]
        known, samples = len(samples), np.concatenate([samples, *new])
        inputs = np.column_stack([np.ones(len(samples)), samples["senses"]]).astype("f")
        shown = Actions(
            samples["move"] / samples["ahead"], samples["fire"] / samples["ahead"], samples["mine"]
        )
        if pupil:
            likeness = float(
                agreement(Actions.of(outputs_of(pupil.genomes[0], inputs)), shown)[known:].mean()
            )
        genome = fitted(genome, inputs, targets_of(shown), _DECAY, rng, steps=_STEPS)
        pupil = Brain(Layout((MODULE,)), (invigorated(genome, outputs_of(genome, inputs), shown),))
    assert pupil is not None
    return pupil, likeness
