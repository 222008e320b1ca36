"""The makings of a mixed bot's module: genomes from one population or several, made to fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neatrumble_server.arena.tally import SECONDS
from neatrumble_server.bots.archive import best, holder
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.fitness import score, weights
from neatrumble_server.bots.stable import Stable
from neatrumble_server.compiled import Floats
from neatrumble_server.library.cutting import cut_genome, cut_module
from neatrumble_server.neat.genome import Genome, with_inputs
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import Control, Module

# What gives a genome's inputs and outputs their meaning.
_MUST_AGREE = ("decoder", "frame", "radius", "states")


class Candidate(NamedTuple):
    genome: Genome
    tally: Floats


@dataclass
class Source:
    """One population of a saved bot, or some of its members."""

    label: str
    bot: Bot
    index: int  # of its module
    ranks: Sequence[int] = ()

    def __post_init__(self) -> None:
        for rank in self.ranks:
            if not 1 <= rank <= len(self.stable.population):
                raise UserError(
                    f"{self.label} has ranks 1 to {len(self.stable.population)}, not {rank}"
                )

    @property
    def module(self) -> Module:
        return self.bot.recipe.layout.modules[self.index]

    @property
    def stable(self) -> Stable:
        return self.bot.stables[self.index]

    @property
    def slots(self) -> list[int]:
        """The fittest first, by the bot's own rewards."""
        ranking = self.stable.ranking(self.bot.points[self.index])
        return [ranking[rank - 1] for rank in sorted(set(self.ranks))] or ranking

    def candidate(self, rewards: Mapping[str, float] | None) -> Candidate:
        """Its best answer to some rewards, or with None its champion. Never one not picked."""
        bot, stable = self.bot, self.stable
        if bot.archive and not self.ranks:
            rewards = rewards or bot.rewards
            found = holder(bot.archive, rewards) or best(bot.archive, weights(rewards, bot.recipe))
            assert found is not None
            return Candidate(found.genomes[self.index], found.tally)
        slot = self.slots[0]
        return Candidate(stable.population.genomes[slot], stable.practice[slot] + stable.live[slot])


@dataclass
class Pool:
    controls: set[Control]
    sources: list[Source]

    def module(self) -> Module:
        """The first source's, with every sensor that any of them reads."""
        first, *others = self.sources
        for other in others:
            for field in _MUST_AGREE:
                ours, theirs = getattr(first.module, field), getattr(other.module, field)
                if ours != theirs:
                    detail = "" if field == "states" else f" ({ours} and {theirs})"
                    raise UserError(
                        f"{first.label} and {other.label} cannot share a population: "
                        f"they differ in {field}{detail}, so their networks mean different things"
                    )
        sensors = dict.fromkeys(name for source in self.sources for name in source.module.sensors)
        return replace(cut_module(first.module, self.controls), sensors=tuple(sensors))

    def least_size(self) -> int:
        """As large as any source, with room for every pick and for each other source's best."""
        wanted = sum(len(set(source.ranks)) or 1 for source in self.sources)
        return max(wanted, *(len(source.stable.population) for source in self.sources))

    def stable(self, module: Module, breeding: Breeding) -> Stable:
        """Take every pick, then each source's next best in turn. Too few members are repeated."""
        picked, turns = [], []
        for origin, source in enumerate(self.sources):
            offered = [(origin, source.stable, slot) for slot in source.slots]
            if source.ranks:
                picked += offered
            else:
                turns.append(offered)
        offers = picked + [offer for turn in zip_longest(*turns) for offer in turn if offer]
        distinct: dict[str, tuple[int, Stable, int]] = {}
        for origin, stable, slot in offers:
            distinct.setdefault(stable.population.genomes[slot].digest, (origin, stable, slot))
        chosen = list(islice(cycle(distinct.values()), breeding.size))
        population = Population(
            [fitted(stable.population.genomes[slot], module) for _, stable, slot in chosen],
            breeding,
        )
        # Each source's species stay apart, so that fitness sharing gives all of them a chance.
        species = [(origin, stable.population.species[slot]) for origin, stable, slot in chosen]
        population.species = np.unique(species, axis=0, return_inverse=True)[1]
        population.next_species = int(population.species.max()) + 1
        population.threshold = self.sources[0].stable.population.threshold
        return Stable(
            population,
            np.array([stable.practice[slot] for _, stable, slot in chosen]),
            np.array([stable.live[slot] for _, stable, slot in chosen]),
        )

    def candidate(self, rewards: Mapping[str, float] | None, points: Floats) -> Candidate:
        return max(
            (source.candidate(rewards) for source in self.sources),
            key=lambda found: (found.tally[SECONDS] > 0, score(found.tally, points)),
        )


def fitted(genome: Genome, module: Module) -> Genome:
    return with_inputs(cut_genome(genome, module.outputs), module.inputs)
