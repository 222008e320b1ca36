"""Advice as genes, after KB-NEAT: a rule is one link into an urge.

It comes from the bias, or from a threshold node that detects the rule's condition.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from neatrumble_server.bots.tactics import NO_TACTICS, SENSES, URGES
from neatrumble_server.neat.genes import LINEAR, STEP
from neatrumble_server.neat.genome import BIAS, Genome, NodeSpec, build_genome
from neatrumble_server.neat.sums import genes_of, weighted_sum
from neatrumble_shared.advice import ALWAYS, MAX_RULES, Rule
from neatrumble_shared.errors import UserError

# A condition holds while a sensor is above (1) or below (−1) a value.
_THRESHOLDS = {
    "the enemy is near": ("ship1.near", 1, 0.2),
    "the enemy is far": ("ship1.near", -1, 0.1),
    "the enemy is weak": ("ship1.shield", -1, 0.3),
    "the shield is low": ("self.shield", -1, 0.35),
    "the shield is full": ("self.shield", 1, 0.9),
    "it is outnumbered": ("ship2.near", 1, 0.001),
    "it is under fire": ("threat1.level", 1, 0.35),
}
_UNSEEN = "no enemy is in sight"  # whose shield then reads 0
_GATE_GAIN = 20.0  # so that pruning never takes a threshold's links for weak ones
_WEIGHTS = {
    "go for power-ups": 1.0,
    "close in": 1.5,
    "back off": -1.5,
    "speed up": 1.0,
    "slow down": -1.5,
    "hold fire": -2.0,
    "lay mines": 2.0,
    "keep with team-mates": 1.5,
    "spread out": -1.0,
    "go for the hill": 1.5,
}
TRIAL_HOURS = 8.0  # of evolution, in which new advice gets whole lessons
DROPPED_BELOW = 0.55  # of its weight, in the champion
_WEAKENED_BELOW, _STRENGTHENED_ABOVE = 0.75, 1.4


class Advice(NamedTuple):
    rule: Rule
    who: str
    pinned: bool = False
    hours: float = 0.0  # of evolution since
    dropped: bool = False

    @property
    def on_trial(self) -> bool:
        return not (self.pinned or self.dropped) and self.hours < TRIAL_HOURS

    def fate(self, champion: Genome) -> str:
        share = share_in(champion, self.rule)
        fates = {
            "dropped": self.dropped,
            "pinned": self.pinned,
            "weakened": share < _WEAKENED_BELOW,
            "strengthened": share > _STRENGTHENED_ABOVE,
            "on trial": self.on_trial,
        }
        return next((fate for fate, holds in fates.items() if holds), "kept")


def urge_of(rule: Rule) -> int:
    return next(n for n, urge in enumerate(URGES) if rule.action in (urge.more, urge.less))


def _weight(rule: Rule) -> float:
    """A condition seldom holds for long, so its rule must act the harder."""
    return _WEIGHTS[rule.action] * (1.0 if rule.condition == ALWAYS else 1.6)


def _threshold(node: str, sensor: str, sign: int, value: float) -> list[tuple[str, str, float]]:
    sense = next(sense for sense in SENSES if sense.sensor == sensor)
    offset = (sense.usual - value) / sense.spread
    return [(sensor, node, sign * _GATE_GAIN), (BIAS, node, sign * _GATE_GAIN * offset)]


@cache
def _gene(rule: Rule) -> tuple[Genome, tuple[int, int]]:
    """A genome that has the rule with a weight of 1, and the ends of that link."""
    when, gates = rule.condition, []
    links = [(BIAS if when == ALWAYS else when, URGES[urge_of(rule)].name, 1.0)]
    if when != ALWAYS:
        gates.append(NodeSpec(when, STEP, 0.5, plasticity=0.0))
        links += _threshold(when, *_THRESHOLDS[when])
    if when == "the enemy is weak":
        gates.append(NodeSpec(_UNSEEN, STEP, 0.25, plasticity=0.0))
        links += [*_threshold(_UNSEEN, "ship1.near", -1, 0.001), (_UNSEEN, when, -_GATE_GAIN)]
    outputs = [NodeSpec(name, LINEAR) for name in NO_TACTICS.outputs]
    genome = build_genome(NO_TACTICS.inputs, outputs, links, gates)
    target = genome.nodes["id"][genome.first_output + urge_of(rule)]
    return genome, next(ends for ends in genes_of(genome) if ends[1] == target)


def weight_in(genome: Genome, rule: Rule) -> float:
    return genes_of(genome).get(_gene(rule)[1], 0.0)


def share_in(genome: Genome, rule: Rule) -> float:
    """1 for a genome that follows the rule as it was given, and 0 for one that does not."""
    return weight_in(genome, rule) / _weight(rule)


def with_weights(genome: Genome, weights: dict[Rule, float]) -> Genome:
    changes = [weight - weight_in(genome, rule) for rule, weight in weights.items()]
    return weighted_sum([genome, *(_gene(rule)[0] for rule in weights)], [1.0, *changes])


@lru_cache(maxsize=256)
def with_rules(genome: Genome, rules: tuple[Rule, ...]) -> Genome:
    return with_weights(genome, {rule: _weight(rule) for rule in rules}) if rules else genome


def clash(one: Rule, other: Rule) -> bool:
    """They are the same rule, or opposites."""
    return _gene(one)[1] == _gene(other)[1]


def added(advice: Iterable[Advice], new: Advice) -> tuple[Advice, ...]:
    """It takes the place of its opposite, and if need be of the oldest that was dropped."""
    kept = [old for old in advice if not clash(old.rule, new.rule)]
    if len(kept) >= MAX_RULES:
        if not (dropped := [old for old in kept if old.dropped]):
            raise UserError(f"a bot keeps at most {MAX_RULES} rules; withdraw one first")
        kept.remove(dropped[0])
    return (*kept, new)
