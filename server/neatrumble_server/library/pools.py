"""The makings of a mixed bot's module: genomes from one population or several, made to fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neatrumble_server.arena.tally import SECONDS
from neatrumble_server.bots.archive import nearest
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import output_nodes
from neatrumble_server.bots.fitness import score
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.compiled import Floats
from neatrumble_server.library.cutting import cut_genome, cut_module
from neatrumble_server.neat.genome import Genome, extended
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import Control, Module

# What gives a genome's inputs and outputs their meaning.
_MUST_AGREE = ("decoder", "frame", "radius", "states")


CHAMPION = 0  # as a rank. It is often the average of the fittest, and no member itself.


class Candidate(NamedTuple):
    genome: Genome
    practice: Floats
    live: Floats
    species: int

    @property
    def tally(self) -> Floats:
        return self.practice + self.live


@dataclass(eq=False)
class Source:
    """One population of a saved bot, or some of its members."""

    label: str
    bot: Bot
    index: int  # of its module
    ranks: Sequence[int] = ()

    def __post_init__(self) -> None:
        self.ranks, size = sorted(set(self.ranks)), len(self.scored.population)
        for rank in self.ranks:
            if not CHAMPION <= rank <= size:
                raise UserError(f"{self.label} has ranks 1 to {size}, not {rank}")

    @property
    def module(self) -> Module:
        return self.bot.recipe.layout.modules[self.index]

    @property
    def scored(self) -> ScoredPopulation:
        return self.bot.populations[0 if self.bot.skills else self.index]

    def _members(self) -> list[Candidate]:
        """The fittest first, by the bot's own rewards."""
        scored, population = self.scored, self.scored.population
        return [
            Candidate(
                population.genomes[s], scored.practice[s], scored.live[s], population.species[s]
            )
            for s in scored.ranking()
        ]

    def _champion(self, rewards: Mapping[str, float]) -> Candidate:
        archive, fittest = self.bot.archive, self._members()[0]
        found = nearest(archive, rewards)
        if found is None:
            return fittest
        genomes = self.bot.skills.genomes if self.bot.skills else found.genomes
        return Candidate(genomes[self.index], found.tally, 0 * found.tally, fittest.species)

    def candidates(self) -> list[Candidate]:
        """The picked ranks, or else all, with the champion first. Skills are a single network."""
        ranked = [self._champion(self.bot.rewards), *self._members()]
        return ranked[:1] if self.bot.skills else [ranked[rank] for rank in self.ranks] or ranked

    def tactics(self) -> list[Genome]:
        """In a bot with skills, the ranks are those of its tactics."""
        if not self.bot.skills:
            return [NO_TACTICS]
        ranked = [self.bot.champion.tactics, *(member.genome for member in self._members())]
        return [ranked[rank] for rank in self.ranks] or ranked

    def best_for(self, rewards: Mapping[str, float] | None) -> Candidate:
        """Its best for some rewards, or with None its champion. Never one that was not picked."""
        return self.candidates()[0] if self.ranks or rewards is None else self._champion(rewards)


@dataclass
class Pool:
    controls: set[Control]
    sources: Sequence[Source]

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
        safety = any(source.module.safety for source in self.sources)
        return replace(
            cut_module(first.module, self.controls), sensors=tuple(sensors), safety=safety
        )

    def least_size(self) -> int:
        """As large as any source, with room for every pick and for each other source's champion."""
        wanted = sum(len(source.ranks) or 1 for source in self.sources)
        return max(wanted, *(len(source.scored.population) for source in self.sources))

    def _chosen(self, size: int) -> list[tuple[int, Candidate]]:
        """Every pick, then each source's next best in turn. Too few are repeated."""
        picked, turns = [], []
        for origin, source in enumerate(self.sources):
            offered = [(origin, candidate) for candidate in source.candidates()]
            if source.ranks:
                picked += offered
            else:
                # A population that is taken alone stays as it is: its champion is in the archive.
                turns.append((offered[1:] or offered) if len(self.sources) == 1 else offered)
        distinct: dict[str, tuple[int, Candidate]] = {}
        for origin, candidate in picked + [
            one for turn in zip_longest(*turns) for one in turn if one
        ]:
            distinct.setdefault(candidate.genome.digest, (origin, candidate))
        return list(islice(cycle(distinct.values()), size))

    def scored(self, module: Module, breeding: Breeding) -> ScoredPopulation:
        chosen = self._chosen(breeding.size)
        population = Population(
            [fitted(candidate.genome, module) for _, candidate in chosen], breeding
        )
        # Each source's species stay apart, so that fitness sharing gives all of them a chance.
        species = [(origin, candidate.species) for origin, candidate in chosen]
        population.species = np.unique(species, axis=0, return_inverse=True)[1]
        population.next_species = int(population.species.max()) + 1
        population.threshold = self.sources[0].scored.population.threshold
        practice = np.array([candidate.practice for _, candidate in chosen])
        return ScoredPopulation(
            population, practice, np.array([candidate.live for _, candidate in chosen])
        )

    def best_for(self, rewards: Mapping[str, float] | None, points: Floats) -> Candidate:
        return max(
            (source.best_for(rewards) for source in self.sources),
            key=lambda candidate: (candidate.tally[SECONDS] > 0, score(candidate.tally, points)),
        )


def fitted(genome: Genome, module: Module) -> Genome:
    return cut_genome(extended(genome, module.inputs, output_nodes(module)), module.outputs)
