"""A recipe is every setting of how one bot is built, chosen from and bred. Presets name some."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from neatrumble_server.neat.settings import Breeding, Chance, Mutation, Size
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import LAYOUTS, Layout, Selection
from neatrumble_shared.rewards import DEFAULT_REWARDS, PAPER_REWARDS
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.util.spelling import known

Seconds = Annotated[float, Meta(ge=1, le=3600)]
Cost = Annotated[float, Meta(ge=0, le=1000)]

# Stands, among the opponents, for one of the bot's own earlier champions.
PAST_SELF = "self"
# In one practice arena. Beyond this, the shortest lesson would hold a worker for minutes.
_MOST_SHIP_SECONDS = 1800


class Schooling(Struct, frozen=True, forbid_unknown_fields=True):
    """How a bot learns in headless arenas, in `train` and in practice."""

    episode_seconds: Seconds = 12.0
    learners: Annotated[int, Meta(ge=1, le=32)] = 5
    # A seat each. With none, the league takes as many seats as the learners.
    opponents: Annotated[tuple[str, ...], Meta(max_length=32)] = ()
    # That each of ten copies should make among themselves; 0 to leave it to the sliders.
    kills_a_minute: Annotated[float, Meta(ge=0, le=10)] = 2.1

    @property
    def seats(self) -> int:
        return self.learners + (len(self.opponents) or self.learners)

    @property
    def arena_cost(self) -> float:
        """Ship-seconds in one arena."""
        return self.seats * self.episode_seconds

    def __post_init__(self) -> None:
        if self.arena_cost > _MOST_SHIP_SECONDS:
            raise UserError(f"ships × episode_seconds must be at most {_MOST_SHIP_SECONDS}")
        for opponent in self.opponents:
            if opponent not in (*SCRIPTED_PILOTS, PAST_SELF):
                raise unknown("opponent", opponent, (*SCRIPTED_PILOTS, PAST_SELF))


class Refinement(Struct, frozen=True, forbid_unknown_fields=True):
    """How skills are improved by PPO."""

    share: Chance = 0.9  # of a lesson, once the tactics have settled; 0 freezes the skills
    from_hours: Annotated[float, Meta(ge=0, le=1e9)] = 16.0  # when a blank bot gains skills
    children: Annotated[int, Meta(ge=1, le=64)] = 2  # copies that learn at once, each on a worker
    hidden: Annotated[int, Meta(ge=0, le=256)] = 32  # nodes in the layer that a genome gains
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 0.02
    averaging: Chance = 0.08  # what flies is the actors' average over this last share of hours
    discount: Annotated[float, Meta(ge=0, le=0.999)] = 0.98
    gae_lambda: Chance = 0.93
    clip: Chance = 0.2
    epochs: Annotated[int, Meta(ge=1, le=8)] = 1
    minibatch: Annotated[int, Meta(ge=128, le=65536)] = 1024


class Tactics(Struct, frozen=True, forbid_unknown_fields=True):
    """How the tactics of a bot with skills evolve."""

    episode_seconds: Annotated[float, Meta(ge=1, le=180)] = 24.0  # in practice
    parsimony: Chance = 0.06  # how far a weak gene moves toward 0, or what was taught, at a birth
    # Species differ by so much of a dial's range. With 0 they go by genes, as in plain NEAT.
    difference: Chance = 0.28
    breeding: Breeding = Breeding(
        size=40,
        species=4,
        pressure=4.0,
        lifespan=0.6,
        parents=0.33,
        crossover=1.0,
        averaging=1.0,
        mates=12,
        mutation=Mutation(
            weights=1.0,
            weight_share=0.5,
            redraw=0.0,
            least_nudge=0.5,
            most_nudge=0.8,
            relative_nudge=0.5,
            new_weight=0.75,
            weight_limit=5.0,
            add_link=1.0,
            new_links=4,
            add_node=0.03,
            toggle_link=0.0,
            remove_link=0.0,
            remove_node=0.0,
            recurrent=0.0,
            node_limit=3,
            link_limit=100,
            hidden="relu",
        ),
    )


class Costs(Struct, frozen=True, forbid_unknown_fields=True):
    """What things cost in points, whatever the sliders. Without them, strong bots hide or spray."""

    alone: Cost = 1.0  # a second with no enemy in sight
    blind_fire: Cost = 1.0  # a second of firing then
    hit: Cost = 1.5  # each hit by an opponent in practice, as against one of the bot's own crew
    loss: Cost = 15.0  # each death but at the crew's hands
    dial: Cost = 8.0  # a second of missing a dial's goal by its whole range
    stuck: Cost = 2.0  # a second stuck against a wall


NO_COSTS, NO_REFINEMENT = Costs(0.0, 0.0, 0.0, 0.0, 0.0, 0.0), Refinement(share=0.0)
_FIXED_LINE_UP = Schooling(learners=7, opponents=("ace", "ace", "hunter"), kills_a_minute=0.0)


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    layout: Layout = LAYOUTS["single"]
    selection: Selection = "greedy"
    epsilon: Chance = 0.25
    shortlist: Annotated[int, Meta(ge=0, le=1000)] = 8  # greedy explores among these; 0 for all
    episode_seconds: Seconds = 8.0
    birth_seconds: Seconds = 40.0  # between births in the live game
    memory_seconds: Annotated[float, Meta(ge=1, le=1e9)] = 600.0  # older tallies fade
    all_or_nothing_accuracy: bool = False
    credit: Literal["shared", "own"] = "shared"
    first_links: Literal["aligned", "all"] = "aligned"
    first_weights: Size = 0.3
    practises: bool = True
    archive: bool = True
    dials: bool = True
    costs: Costs = Costs()
    schooling: Schooling = Schooling()
    refinement: Refinement = Refinement()
    tactics: Tactics = Tactics()
    # Of whole networks, in a bot that has no skills. Fine flying is found by averaging many noisy
    # flights, so species would only divide the effort.
    breeding: Breeding = Breeding(
        size=60,
        species=1,
        disjoint_cost=0.02,
        weight_cost=1.0,
        pressure=4.0,
        lifespan=1.5,
        parents=0.3,
        crossover=1.0,
        averaging=1.0,
        mates=11,
        mutation=Mutation(
            weights=1.0,
            decay=0.02,
            redraw=0.0,
            least_nudge=0.4,
            most_nudge=0.6,
            new_weight=0.2,
            add_link=0.04,
            add_node=0.008,
            toggle_link=0.0,
            remove_link=0.01,
            remove_node=0.005,
            node_limit=12,
            link_limit=100,
            hidden="tanh",
        ),
    )


class Preset(NamedTuple):
    recipe: Recipe
    rewards: Mapping[str, float]


def paper_recipe(layout: Literal["single", "modular"], selection: Selection) -> Recipe:
    """One of the four set-ups of Reeder et al."""
    return Recipe(
        layout=LAYOUTS[f"paper-{layout}"],
        selection=selection,
        shortlist=0,
        birth_seconds=40.0,
        memory_seconds=1e9,
        all_or_nothing_accuracy=True,
        first_links="all",
        first_weights=1.0,
        practises=False,
        archive=False,
        dials=False,
        costs=NO_COSTS,
        schooling=_FIXED_LINE_UP,
        refinement=NO_REFINEMENT,
        breeding=Breeding(size=20 if layout == "single" else 10, species=2),
    )


def fine(mutation: Mutation) -> Mutation:
    """For a bot that flies courses, where a fight's steps would be far too coarse."""
    return replace(mutation, decay=0.0, least_nudge=min(mutation.least_nudge, 0.03))


def modernised(recipe: Recipe) -> Recipe:
    """A recipe from before the league and refinement, with today's defaults in place of its own."""
    if not recipe.practises:
        return recipe
    today = Recipe()
    lively = replace(recipe.schooling, kills_a_minute=today.schooling.kills_a_minute)
    return replace(
        recipe,
        costs=today.costs,
        schooling=today.schooling if recipe.schooling == _FIXED_LINE_UP else lively,
        refinement=today.refinement,
        dials=True,
    )


PRESETS = {
    "default": Preset(Recipe(), DEFAULT_REWARDS),
    "evolution": Preset(Recipe(dials=False, refinement=NO_REFINEMENT), DEFAULT_REWARDS),
    "paper": Preset(paper_recipe("modular", "greedy"), PAPER_REWARDS),
}


def preset(name: str) -> Preset:
    return PRESETS[known("preset", name, PRESETS)]
