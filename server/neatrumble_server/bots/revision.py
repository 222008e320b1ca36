"""Changing the recipe of a bot that has already learned, where its networks keep their meaning."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.growth import modernise
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.rng import draw_seed
from neatrumble_shared.layouts import Layout
from neatrumble_shared.util.mistakes import Mistake


def revise(bot: Bot, changes: Mapping[str, Any]) -> None:
    if bot.rules_version == 1:
        modernise(bot)  # or its first lesson would, and undo the changes
    before, recipe = bot.recipe, changed(bot.recipe, changes)
    if not _grew_from(before.layout, recipe.layout):
        raise Mistake(("layout",), "a saved bot keeps its layout, which its networks are made for")
    old, new = before.refinement, recipe.refinement
    if bot.actor_critics and new.hidden != old.hidden:
        message = f"a refined bot keeps its hidden layer, of {old.hidden} nodes"
        raise Mistake(("refinement", "hidden"), message)
    if bot.actor_critics and new.dial_share and not old.dial_share:
        message = "a bot that was refined without dials cannot gain them"
        raise Mistake(("refinement", "dial_share"), message)
    bot.recipe = replace(recipe, layout=before.layout)
    bot.steer({})
    for scored, points in zip(bot.populations, bot.points, strict=True):
        scored.shrink(recipe.breeding, points)
        _fill(bot, scored, points)


def _grew_from(layout: Layout, first: Layout) -> bool:
    """Practice adds senses and the safety, so the recipe that began a bot still describes it."""
    return len(layout.modules) == len(first.modules) and all(
        {*then.sensors} <= {*now.sensors}
        and then.safety <= now.safety
        and replace(then, sensors=now.sensors, safety=now.safety) == now
        for now, then in zip(layout.modules, first.modules, strict=True)
    )


def _fill(bot: Bot, scored: ScoredPopulation, points: Floats) -> None:
    """Add untried children of the members, the fittest first, up to the recipe's size."""
    population, ranking = scored.population, scored.ranking(points)
    extra = bot.recipe.breeding.size - len(population)
    scored.practice, scored.live = (
        np.pad(tallies, ((0, extra), (0, 0))) for tallies in (scored.practice, scored.live)
    )
    for turn in range(extra):
        parent = population.genomes[ranking[turn % len(ranking)]]
        population.add(mutate(parent, bot.breeding.mutation, draw_seed(bot.rng)))
    bot.births += extra
