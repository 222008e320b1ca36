"""The tactics of a mixed bot. Each part gives the urges that act on its controls."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice, zip_longest

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.tactics import NO_TACTICS, URGES
from neatrumble_server.library.pools import Source
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.sums import weighted_sum
from neatrumble_shared.layouts import Control


def give_tactics(bot: Bot, givers: Mapping[Control, Sequence[Source]]) -> None:
    """The champion averages each control's givers. A member has one giver's in its place."""
    usual = {
        control: _mean([_part(source.tactics()[0], control) for source in sources])
        for control, sources in givers.items()
        if sources
    }
    turns = []
    for source in dict.fromkeys(source for sources in givers.values() for source in sources):
        own = [control for control in usual if source in givers[control]]
        turns.append(
            [
                _sum([_part(genome, c) if c in own else usual[c] for c in usual])
                for genome in source.tactics()
            ]
        )
    [scored], [entry] = bot.populations, bot.archive
    members = [genome for turn in zip_longest(*turns) for genome in turn if genome]
    scored.population.genomes = list(islice(cycle(members), len(scored.population)))
    scored.practice[1:] = 0
    bot.crown(entry._replace(genomes=(_sum(list(usual.values())),)))


def _part(genome: Genome, control: Control) -> Genome:
    others = [genome.first_output + n for n, urge in enumerate(URGES) if urge.control != control]
    links = genome.links[~np.isin(genome.links["target"], others)]
    return Genome(genome.inputs, genome.outputs, genome.nodes, links)


def _sum(genomes: Sequence[Genome]) -> Genome:
    return weighted_sum([NO_TACTICS, *genomes], [1.0] * (1 + len(genomes)))


def _mean(genomes: Sequence[Genome]) -> Genome:
    return weighted_sum(genomes, [1 / len(genomes)] * len(genomes))
