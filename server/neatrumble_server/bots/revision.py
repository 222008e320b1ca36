"""Changing the recipe of a bot that has already learned, where its networks keep their meaning."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.growth import make_ready
from neatrumble_shared.layouts import Layout
from neatrumble_shared.util.mistakes import Mistake


def revise(bot: Bot, changes: Mapping[str, Any]) -> None:
    make_ready(bot)  # or its first lesson would, and might undo the changes
    before, recipe = bot.recipe, changed(bot.recipe, changes)
    if not _grew_from(before.layout, recipe.layout):
        raise Mistake(("layout",), "a saved bot keeps its layout, which its networks are made for")
    hidden = before.refinement.hidden
    if bot.skills and bot.skills.actors and recipe.refinement.hidden != hidden:
        message = f"skills that have practised keep their hidden layer, of {hidden} nodes"
        raise Mistake(("refinement", "hidden"), message)
    bot.recipe = replace(recipe, layout=before.layout)
    bot.rescore()
    for scored in bot.populations:
        scored.resize(bot.breeding)


def _grew_from(layout: Layout, first: Layout) -> bool:
    """Practice adds senses, so the recipe that began a bot still describes it."""
    return len(layout.modules) == len(first.modules) and all(
        {*then.sensors} <= {*now.sensors}
        and then.safety <= now.safety
        and replace(then, sensors=now.sensors, safety=now.safety) == now
        for now, then in zip(layout.modules, first.modules, strict=True)
    )
