"""Leaps: large steps along a few broad traits, such as keeping one's distance.

Among thousands of weights, a gradient takes hundreds of lessons to move a trait far, and larger
steps wear a bot's finer skills away. So when the payments or the opponents are new, mutants try
each trait a good way up or down, and the bot steps toward those that did better.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.tally import (
    ASTEROID,
    DEATH,
    LOST,
    RIVAL_HIT,
    SHIELD_DOWN,
    SHIELD_HIT,
    SUICIDE,
)
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.fitness import score
from neatrumble_server.compiled import Floats, table
from neatrumble_server.neat.genes import MAX_LINKS, Link, Node
from neatrumble_server.neat.genome import BIAS, Genome, with_genes
from neatrumble_server.training.evaluator import Evaluator

Trait = Mapping[tuple[str, str], float]  # by sensor and output: how far one leap moves that link


def _toward(sensor: str, size: float) -> dict[tuple[str, str], float]:
    return {(f"{sensor}{axis}", f"move.{axis}"): size for axis in "xy"}


# It goes no lower than none, or it would stand in the way of the `fire` dial.
_HOLDING_FIRE_AFAR: Trait = {(BIAS, "hold"): 0.8, ("ship1.near", "hold"): -1.2}
_TRAITS: Sequence[Trait] = (
    _HOLDING_FIRE_AFAR,
    {("ship1.seen", "move.x"): 0.8},
    {("ship1.vx", "move.x"): 1.2},
    {("ship1.vy", "shoot.y"): 0.15},
    {(BIAS, "mine"): 0.6},
    _toward("enemy.d", 0.8),
    _toward("ship2.d", 0.8),
    _toward("wall1.p", 3.0) | _toward("wall2.p", 3.0),
    _toward("asteroid1.p", 4.0),
    _toward("powerup.d", 1.5),
    _toward("ally1.d", 1.0),
    _toward("owner.d", 1.0),
    _toward("hill.way_", 1.0),
)
# A rare event says little in one episode, so it is scored by what leads to it, one time in so many.
_PRECURSORS = {DEATH: (SHIELD_HIT, 9), SHIELD_DOWN: (SHIELD_HIT, 6), SUICIDE: (ASTEROID, 7)}
_SECONDS = 36.0  # of a flight. Ships spawn apart, so a shorter one would be mostly the approach
_TRIED = 0.12  # the share of mutants that try a trait upward, and the share that try it downward
_STEP = 0.2  # of a leap, for each standard error by which it gained
_LEAST_GAIN = 0.5  # in standard errors


class Leap(NamedTuple):
    steps: Sequence[tuple[Trait, float]] = ()

    def applied_to(self, genomes: Genomes) -> Genomes:
        if not self.steps:
            return genomes
        traits, sizes = zip(*self.steps, strict=True)
        return _Movable(genomes, traits).moved(np.array(sizes))

    def reversed(self) -> "Leap":
        return Leap([(trait, -size) for trait, size in self.steps])


NO_LEAP = Leap()


def find_leap(bot: Bot, evaluator: Evaluator, ship_seconds: float, stakes: float) -> Leap:
    """`stakes` multiplies what the opponents' hits and kills cost."""
    schooling, champion = bot.recipe.schooling, bot.champion.genomes
    traits = [trait for trait in _TRAITS if any(_ends(genome, trait) for genome in champion)]
    count = int(ship_seconds / (schooling.seats * _SECONDS)) * schooling.learners
    if not traits or count < 5 * len(traits):
        return NO_LEAP
    movable = _Movable(champion, traits)
    tried = bot.rng.choice([1, -1, 0], (count, len(traits)), p=[_TRIED, _TRIED, 1 - 2 * _TRIED])
    mutants = [movable.moved(row) for row in tried]
    tallies = evaluator.tallies(bot, evaluator.send(bot, mutants, _SECONDS, with_dials=True))
    bot.births += count
    points = bot.brain_points.copy()
    points[[RIVAL_HIT, LOST]] *= stakes
    for rare, (common, times) in _PRECURSORS.items():
        points[common], points[rare] = points[common] + points[rare] / times, 0.0
    scores = np.array([score(tally, points) for tally in tallies])
    gains = _gains(np.hstack([tried > 0, tried < 0]), scores, schooling.learners)
    up, down = np.split(np.clip((gains - _LEAST_GAIN) * _STEP, 0, 1), 2)
    return Leap(list(zip(traits, np.maximum(up - down, movable.least).tolist(), strict=True)))


def _gains(tried: Floats, scores: Floats, crew: int) -> Floats:
    """What each column adds to the score, in standard errors, by linear regression.

    Arenas differ in map, mode and opponents, so each mutant is compared with its own crew.
    """
    crews = np.column_stack([tried, scores]).reshape(-1, crew, tried.shape[1] + 1)
    centred = np.concatenate(crews - crews.mean(1, keepdims=True))
    design, scores = centred[:, :-1], centred[:, -1]
    inverse = np.linalg.pinv(design.T @ design)
    effects = inverse @ design.T @ scores
    freedom = max(len(design) - len(crews) - len(effects), 1)
    variance = ((scores - design @ effects) ** 2).sum() / freedom
    gains: Floats = effects / np.sqrt(variance * inverse.diagonal().clip(0) + 1e-12)
    return gains


def _ends(genome: Genome, trait: Trait) -> list[tuple[int, int]]:
    """The nodes of each of a trait's links: none if the genome lacks any, or they are fixed."""
    sources, outputs = (BIAS, *genome.inputs), genome.outputs
    if not all(sensor in sources and output in outputs for sensor, output in trait):
        return []
    ends = [(sources.index(s), genome.first_output + outputs.index(o)) for s, o in trait]
    return ends if all(genome.nodes[target].plasticity == 1 for _, target in ends) else []


class _Movable:
    """A brain that has every link of some traits, and can be moved along them."""

    def __init__(self, genomes: Genomes, traits: Sequence[Trait]) -> None:
        self._genomes = [self._linked(genome, traits) for genome in genomes]
        self._directions = []  # by module: trait, link
        for genome in self._genomes:
            places, directions = self._places(genome), np.zeros((len(traits), len(genome.links)))
            for direction, trait in zip(directions, traits, strict=True):
                for ends, size in zip(_ends(genome, trait), trait.values(), strict=False):
                    if ends in places:
                        direction[places[ends]] = size
            self._directions.append(directions)
        self.least = np.full(len(traits), -np.inf)
        if _HOLDING_FIRE_AFAR in traits:
            place = traits.index(_HOLDING_FIRE_AFAR)
            weights = np.concatenate([genome.links["weight"] for genome in self._genomes])
            direction = np.concatenate([directions[place] for directions in self._directions])
            self.least[place] = -max(weights @ direction / (direction @ direction + 1e-12), 0.0)

    def moved(self, leaps: Floats) -> Genomes:
        moved = []
        for genome, directions in zip(self._genomes, self._directions, strict=True):
            links = genome.copy_links()
            links["weight"][:] += np.maximum(leaps, self.least) @ directions
            moved.append(Genome(genome.inputs, genome.outputs, genome.nodes, links))
        return tuple(moved)

    @staticmethod
    def _places(genome: Genome) -> dict[tuple[int, int], int]:
        ends = zip(genome.links["source"].tolist(), genome.links["target"].tolist(), strict=True)
        return {pair: place for place, pair in enumerate(ends)}

    def _linked(self, genome: Genome, traits: Sequence[Trait]) -> Genome:
        wanted = {ends for trait in traits for ends in _ends(genome, trait)}
        missing = sorted(wanted - self._places(genome).keys())[: MAX_LINKS - len(genome.links)]
        links = table(Link, len(missing))
        links[:] = np.array([(0, 0.0, *ends, True) for ends in missing], Link.dtype)
        return with_genes(genome, table(Node, 0), links)
