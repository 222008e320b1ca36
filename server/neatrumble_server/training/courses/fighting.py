"""Examples of how a bot fights, which refinement on a course must go on matching."""

import numpy as np

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes, Pilot
from neatrumble_server.bots.match import Loadout
from neatrumble_server.bots.simulation import advance, attach_trace
from neatrumble_server.bots.traces import new_traces
from neatrumble_server.neat.layers import Layers, Singles
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.distillation import Distillation
from neatrumble_server.training.environments import PLAIN, Environment
from neatrumble_server.training.exploration import tolerances_of
from neatrumble_server.training.goals import GoalMix
from neatrumble_server.training.rollouts import Rollout, set_up
from neatrumble_shared.map_files import shipped_maps
from neatrumble_shared.rules import SCRIPTED_PILOTS, TICKS_PER_DECISION
from neatrumble_shared.scenarios import Scenario

_COPIES, _DECISIONS = 4, 300
_OPEN_ARENAS = 12
_DIAL_SHARE = 0.2


def _environments() -> list[Environment]:
    maps, teams = shipped_maps().values(), (Loadout(team=1), Loadout(team=2))
    return [
        *[PLAIN] * _OPEN_ARENAS,
        *(Environment(Scenario(map=map)) for map in maps),
        *(Environment(Scenario(goal="hill", map=map), teams) for map in maps),
    ]


def fighting_examples(bot: Bot, genomes: Genomes, rng: np.random.Generator) -> list[Distillation]:
    """By module: what it sensed and did at each decision, among scripted pilots and its kind."""
    taps = [Layers(genome).taps for genome in genomes]
    brain, goals = Brain(bot.recipe.layout, genomes), GoalMix(bot.goals, 0.0, _DIAL_SHARE)
    examples: list[list[Singles]] = [[] for _ in genomes]
    for scenario, sides in _environments():
        outputs = max(len(genome.outputs) for genome in genomes)
        width = max(len(tapped) for tapped in taps)
        traces = new_traces(_COPIES * len(taps), _DECISIONS, width, outputs, len(COLUMNS))
        pilots: list[Pilot] = [*[brain] * _COPIES, *SCRIPTED_PILOTS]
        rollout = Rollout(pilots, 0.0, draw_seed(rng), _COPIES, scenario=scenario, sides=sides)
        arena, buffers = set_up(rollout._replace(powerups="early"), traces)
        if bot.has_dials:
            arena.goals[:_COPIES] = goals.draw(_COPIES, rng)
        places = list(enumerate(np.ndindex(_COPIES, len(taps))))
        for trace, (seat, module) in places:
            traces.taps[trace, : len(taps[module])] = taps[module]
            attach_trace(buffers, seat, module, trace)
        advance(arena, buffers, _DECISIONS * TICKS_PER_DECISION)
        for trace, (_, module) in places:
            examples[module].append(
                traces.inputs[trace, : traces.counts[trace], : len(taps[module])]
            )
    return [
        Distillation.of(genome, np.concatenate(parts), tolerances_of(module))
        for genome, parts, module in zip(genomes, examples, brain.layout.modules, strict=True)
    ]
