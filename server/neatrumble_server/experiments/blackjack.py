"""Cornelius's three experiments: does a machine convert exactly, improve, and come to no harm?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from neatrumble_server.compiled import Bools, Floats
from neatrumble_server.experiments.blackjack_policy import (
    blackjack_genome,
    check_blackjack,
    machine_policy,
    network_policy,
)
from neatrumble_server.experiments.cards import Deals, deal, play, played_differently
from neatrumble_server.experiments.statistics import estimate, measured
from neatrumble_server.experiments.study import Bars, Curves, Result, Results, Study
from neatrumble_server.knowledge.compiler import perturbed
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding, Mutation
from neatrumble_server.rng import draw_seed
from neatrumble_shared.errors import UserError

_CURVE_POINTS = 25
_FINALISTS = 100
_HANDS_AT_A_TIME = 100_000
_STOCK_HANDS = 4_000_000


class Blackjack(Struct, frozen=True, forbid_unknown_fields=True):
    machine: str  # its TOML text
    generations: Annotated[int, Meta(ge=0, le=100_000)] = 500
    hands: Annotated[int, Meta(ge=1, le=1_000_000_000)] = 1_000_000  # of the final test
    fitness_hands: Annotated[int, Meta(ge=1, le=1_000_000)] = 5000
    perturbation: Annotated[float, Meta(ge=0, le=10)] = 0.1
    # The remedies for noise.
    reinsert: bool = True  # the original genome is in every generation
    same_cards: bool = True  # all of a generation play the same hands
    # The last generations' fittest play these for the title. With 0, the very last one has it.
    playoff_hands: Annotated[int, Meta(ge=0, le=100_000_000)] = 500_000
    breeding: Breeding = Breeding(
        size=100,
        species=4,
        pressure=2.0,
        mutation=Mutation(
            weight_share=0.3,
            redraw=0.01,
            least_nudge=0.02,
            most_nudge=0.5,
            add_link=0.3,
            add_node=0.05,
            recurrent=0.0,
            node_limit=16,  # the machine's own nodes count
            link_limit=80,
        ),
    )

    def __post_init__(self) -> None:
        check_blackjack(parse_machine(self.machine))
        if self.breeding.mutation.recurrent:
            raise UserError("blackjack networks have no memory: leave mutation.recurrent at 0")


def _wins(policies: Sequence[Bools], deals: Deals) -> Floats:
    """Many networks amount to one policy, which need play the hands only once."""
    distinct = {policy.tobytes(): policy for policy in policies}
    wins = {key: play(policy, deals)[0] for key, policy in distinct.items()}
    return np.array([wins[policy.tobytes()] for policy in policies], np.float64)


def _fresh_hands(hands: int, rng: np.random.Generator) -> Iterator[Deals]:
    for dealt in range(0, hands, _HANDS_AT_A_TIME):
        yield deal(min(hands - dealt, _HANDS_AT_A_TIME), draw_seed(rng))


def _examiner(settings: Blackjack, rng: np.random.Generator) -> Callable[[list[Bools]], Floats]:
    """Return what counts the wins of a generation's policies."""
    hands = settings.fitness_hands
    if settings.same_cards:
        return lambda policies: _wins(policies, deal(hands, draw_seed(rng)))
    # Dealing afresh for every network would take ten times as long as all the rest.
    stock = deal(_STOCK_HANDS + hands, draw_seed(rng))

    def own_cards(policy: Bools) -> int:
        first = rng.integers(_STOCK_HANDS)
        return play(policy, Deals(*(column[first : first + hands] for column in stock)))[0]

    return lambda policies: np.array([own_cards(policy) for policy in policies])


def evolve(original: Genome, settings: Blackjack, rng: np.random.Generator) -> Iterator[Genome]:
    """Yield each generation's fittest network. It lives on; children replace all the others."""
    size = settings.breeding.size
    copies = (perturbed(original, settings.perturbation, rng) for _ in range(size - 1))
    population = Population([original, *copies], settings.breeding)
    examine = _examiner(settings, rng)
    for _ in range(settings.generations):
        wins = examine([network_policy(genome) for genome in population.genomes])
        fitness = (wins / settings.fitness_hands) ** 2
        fittest = int(fitness.argmax())
        yield population.genomes[fittest]
        slots = [slot for slot in range(size) if slot != fittest]
        children = [population.breed(fitness, rng) for _ in slots]
        if settings.reinsert:
            children[0] = original
        for slot, child in zip(slots, children, strict=True):
            population.replace(slot, child)


def _crown(fittest: Sequence[Genome], settings: Blackjack, rng: np.random.Generator) -> Genome:
    """A generation's fittest is partly lucky, so the finalists play again, on many more hands."""
    finalists = list(reversed(fittest[-_FINALISTS:]))
    if settings.reinsert:
        finalists.append(fittest[0])
    policies = [network_policy(finalist) for finalist in finalists]
    wins = np.zeros(len(finalists))
    for deals in _fresh_hands(settings.playoff_hands, rng):
        wins += _wins(policies, deals)
    return finalists[int(wins.argmax())]


def run(settings: Blackjack, seed: int) -> Result:
    """Every reported rate comes from the same test hands, which play no part in selection."""
    machine = parse_machine(settings.machine)
    original = blackjack_genome(machine)
    evolving, testing = (np.random.default_rng([seed, stream]) for stream in range(2))
    fittest = [original, *evolve(original, settings, evolving)]
    champion = _crown(fittest, settings, evolving)
    marks = sorted(
        {settings.generations * point // _CURVE_POINTS for point in range(_CURVE_POINTS + 1)}
    )
    as_written, converted = machine_policy(machine), network_policy(original)
    policies = [as_written, network_policy(champion), *(network_policy(fittest[m]) for m in marks)]
    wins, disagreements = np.zeros(len(policies)), 0
    for deals in _fresh_hands(settings.hands, testing):
        wins += _wins(policies, deals)
        disagreements += played_differently(as_written, converted, deals)
    written, evolved, *curve = (wins / settings.hands).tolist()
    return Result(
        {
            "fsm_win_rate": written,
            "converted_win_rate": curve[0],
            "last_fittest_win_rate": curve[-1],
            "evolved_win_rate": evolved,
            "gain": evolved - written,
            "disagreements": disagreements,
        },
        [{"generation": m, "win_rate": rate} for m, rate in zip(marks, curve, strict=True)],
    )


def _conclude(results: Results) -> dict[str, Any]:
    """The first set-up's rates, and the hands that any conversion played differently."""
    first = next(iter(results.values()))
    rates = ("fsm_win_rate", "converted_win_rate", "evolved_win_rate")
    differing = sum(sum(measured(runs, "disagreements")) for runs in results.values())
    means = {rate: estimate(measured(first, rate)).mean for rate in rates}
    return {**means, "disagreements": int(differing)}


def blackjack_study(
    machines: Mapping[str, str], generations: int, hands: int, *, controls: bool = False
) -> Study[Blackjack]:
    """A set-up for each machine's text. `controls` adds each again without the remedies."""
    setups = {name: Blackjack(text, generations, hands) for name, text in machines.items()}
    if controls:
        setups |= {
            f"{name}-no-remedies": replace(
                settings, reinsert=False, same_cards=False, playoff_hands=0
            )
            for name, settings in setups.items()
        }
    return Study(
        "blackjack",
        setups,
        run,
        runs=20,
        pictures=[
            Curves(
                "learning", "generation", "win_rate", "Each generation's fittest, on fresh hands"
            ),
            Bars("champions", "evolved_win_rate", "Final champions, on fresh hands"),
        ],
        shown=["fsm_win_rate", "converted_win_rate", "evolved_win_rate"],
        conclude=_conclude,
    )
