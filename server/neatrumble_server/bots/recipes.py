"""A recipe is every setting of how one bot is built, chosen from and bred. Presets name some."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from neatrumble_server.neat.settings import Breeding, Chance, Mutation, Size
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import LAYOUTS, Layout, Selection
from neatrumble_shared.rewards import DEFAULT_REWARDS, PAPER_REWARDS
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.util.spelling import known

Seconds = Annotated[float, Meta(ge=1, le=3600)]

# Stands, among the opponents, for one of the bot's own earlier champions.
PAST_SELF = "self"
# In one practice arena. Beyond this, the shortest lesson would hold a worker for minutes.
_MOST_SHIP_SECONDS = 1800


class Schooling(Struct, frozen=True, forbid_unknown_fields=True):
    """How a bot learns in headless arenas, in `train` and in practice."""

    episode_seconds: Seconds = 12.0
    learners: Annotated[int, Meta(ge=1, le=32)] = 7
    opponents: Annotated[tuple[str, ...], Meta(min_length=1, max_length=32)] = (
        *("ace", "ace", "hunter"),
    )
    excursions: Annotated[float, Meta(ge=0, le=0.9)] = 0.25  # of lessons, for other rewards

    def __post_init__(self) -> None:
        if (self.learners + len(self.opponents)) * self.episode_seconds > _MOST_SHIP_SECONDS:
            raise UserError(f"ships × episode_seconds must be at most {_MOST_SHIP_SECONDS}")
        for opponent in self.opponents:
            if opponent not in (*SCRIPTED_PILOTS, PAST_SELF):
                raise unknown("opponent", opponent, (*SCRIPTED_PILOTS, PAST_SELF))


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    layout: Layout = LAYOUTS["single"]
    selection: Selection = "greedy"
    epsilon: Chance = 0.25
    shortlist: Annotated[int, Meta(ge=0, le=1000)] = 8  # greedy explores among these; 0 for all
    episode_seconds: Seconds = 8.0
    birth_seconds: Seconds = 24.0  # between births in the live game
    memory_seconds: Annotated[float, Meta(ge=1, le=1e9)] = 600.0  # older tallies fade
    all_or_nothing_accuracy: bool = False
    credit: Literal["shared", "own"] = "shared"
    first_links: Literal["aligned", "all"] = "aligned"
    first_weights: Size = 0.3
    practises: bool = True
    archive: bool = True
    schooling: Schooling = Schooling()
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
        breeding=Breeding(size=20 if layout == "single" else 10, species=2),
    )


PRESETS = {
    "default": Preset(Recipe(), DEFAULT_REWARDS),
    "paper": Preset(paper_recipe("modular", "greedy"), PAPER_REWARDS),
}


def preset(name: str) -> Preset:
    return PRESETS[known("preset", name, PRESETS)]
