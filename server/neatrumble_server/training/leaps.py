"""After a change of rewards: try drastic changes to the champion before refining it.

Small steps cannot feel their way to "hold fire" while the fire stick is held far past its
threshold, and averaging would wash out the one child that got there.
"""

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.archive import ArchiveEntry
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.fitness import score
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.evaluator import Evaluator, Genomes
from neatrumble_server.training.titles import clear_winner, crown

_SCOUTING_ARENAS = 20
_FINALISTS, _FINAL_ARENAS = 5, 4
# In standard errors. Among so many leaps some are lucky, and must not cost a proven champion.
_MARGIN, _SETTLED_MARGIN = 2.0, 5.0
_STEERED = ("move.x", "shoot.x")
ARENAS_PER_LEAP = _SCOUTING_ARENAS + (_FINALISTS + 1) * _FINAL_ARENAS


def try_leap(bot: Bot, evaluator: Evaluator, *, settled: bool) -> None:
    """Crown a leap from the champion, if one is clearly better."""
    champion = bot.champion.genomes
    points = bot.brain_points
    leaps = [_leap(bot, champion) for _ in range(_SCOUTING_ARENAS * evaluator.crew_size(bot))]
    scouted = [score(tally, points) for tally in evaluator.tallies(bot, evaluator.send(bot, leaps))]
    finalists = [leaps[index] for index in np.argsort(scouted, kind="stable")[-_FINALISTS:]]
    tallies = evaluator.test(bot, [*finalists, champion], _FINAL_ARENAS)
    best = clear_winner(bot, tallies, _SETTLED_MARGIN if settled else _MARGIN)
    if best < _FINALISTS:
        crown(bot, ArchiveEntry(finalists[best], tallies[best].sum(0), bot.rewards))


def _leap(bot: Bot, champion: Genomes) -> Genomes:
    usual = bot.recipe.breeding.mutation
    bold = replace(usual, rescale=1.0, weights=0.3, weight_share=0.1, least_nudge=1, most_nudge=3)
    genomes = list(champion)
    for _ in range(1 + int(bot.rng.random() < 0.3)):
        module = int(bot.rng.integers(len(genomes)))
        sticks = [name for name in genomes[module].outputs if name in _STEERED]
        if sticks and bot.rng.random() < 0.6:
            genomes[module] = _drawn(genomes[module], str(bot.rng.choice(sticks)), bot.rng)
        else:
            genomes[module] = mutate(genomes[module], bold, draw_seed(bot.rng))
    return tuple(genomes)


def _drawn(genome: Genome, stick: str, rng: np.random.Generator) -> Genome:
    """Make a stick follow, or shun, one sensed thing, at the expense of all else."""
    links = genome.links.copy()
    x_axis = genome.first_output + genome.outputs.index(stick)
    feeding = links["source"][links["target"] == x_axis].tolist()
    sensors = [genome.inputs[source - 1] for source in feeding if 0 < source < genome.first_output]
    links["weight"][np.isin(links["target"], (x_axis, x_axis + 1))] *= 0.01 ** rng.random()
    gain = rng.choice((-1, 1)) * 0.7 * 16 ** rng.random()
    sensor = str(rng.choice(sensors or [""]))
    axes = (sensor, sensor[:-1] + "y") if sensor.endswith("x") else (sensor,)
    for target, name in enumerate(axes, start=x_axis):
        if name in genome.inputs:
            wired = (links["source"] == 1 + genome.inputs.index(name)) & (links["target"] == target)
            links["weight"][wired] = gain
    return Genome(genome.inputs, genome.outputs, genome.nodes, links)
