"""Making one bot from parts of saved ones.

Parts that give different controls are joined, as one save's moving with another's shooting. Parts
that give the same control are blended into one population. A part with `ranks` gives only those
members. What no part gives comes from the first part's bot, as do the rewards and the recipe.
Champions kept for other sliders are mixed alike.

If any part has skills, the networks that this gives are the new bot's skills, and its population is
the parts' tactics.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

import numpy as np
from msgspec.structs import replace

from neatrumble_server.arena.tally import COLUMNS, SECONDS
from neatrumble_server.bots.archive import Champion
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.fitness import weights
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.library.library import Library
from neatrumble_server.library.mixed_tactics import give_tactics
from neatrumble_server.library.names import check_save_name
from neatrumble_server.library.pools import Pool, Source, fitted
from neatrumble_server.library.records import SaveInfo
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import Control, Layout
from neatrumble_shared.wire.requests import MixPart
from neatrumble_shared.wire.results import Member
from neatrumble_shared.wire.text import name_key

MAX_PARTS = 16
MAX_MEMBERS = 1000

_CONTROLS: tuple[Control, ...] = get_args(Control)
_STICKS = _CONTROLS[:2]
_Givers = dict[Control, tuple[Source, ...]]
# Until a joined brain has flown, these tallies are taken from whichever part has the control.
_OWN_COLUMNS = {
    "shoot": ("shots", "landed", "damage", "kill", "fire", "accurate"),
    "mine": ("mine",),
}


def members(bot: Bot) -> list[Member]:
    """Each population from its fittest member, of rank 1, down."""
    found = []
    names = ["tactics"] if bot.skills else [module.name for module in bot.recipe.layout.modules]
    for name, scored in zip(names, bot.populations, strict=True):
        fitness = scored.fitness()
        for rank, slot in enumerate(scored.ranking(), 1):
            genome = scored.population.genomes[slot]
            found.append(
                Member(
                    bot.name,
                    name,
                    rank,
                    genome.digest,
                    None if np.isnan(fitness[slot]) else float(fitness[slot]),
                    int(scored.population.species[slot]),
                    len(genome.nodes) - genome.first_hidden,
                    int(genome.links["enabled"].sum()),
                )
            )
    return found


def mix(
    library: Library,
    name: str,
    parts: Sequence[MixPart],
    *,
    author: str = "",
    owner: str = "",
    note: str = "",
) -> SaveInfo:
    """Save the mixed bot under a name, with the parts' saves as its parents."""
    name = check_save_name(name)
    if not 1 <= len(parts) <= MAX_PARTS:
        raise UserError(f"a mix has 1 to {MAX_PARTS} parts, not {len(parts)}")
    saves = [library.load(f"{part.save}/{part.bot}" if part.bot else part.save) for part in parts]
    givers: _Givers = dict.fromkeys(_CONTROLS, ())
    for part, (info, bots) in zip(parts, saves, strict=True):
        for controls, source in _candidates(part, info.ref, bots[0]):
            for control in controls:
                givers[control] += (source,)
    _complete(givers, saves[0].info.ref, saves[0].bots[0])
    bot = _assemble(_pools(givers), saves[0].bots[0])
    if skilled := [save.bots[0].skills for save in saves if save.bots[0].skills]:
        hand_over(bot)
        assert bot.skills is not None
        eldest = max(skilled, key=lambda skills: skills.hours)
        bot.recipe = replace(bot.recipe, breeding=saves[0].bots[0].recipe.breeding)
        bot.set_skills(
            dataclasses.replace(bot.skills, hours=eldest.hours, boldness=eldest.boldness)
        )
        give_tactics(bot, givers)
    parents = [save.info.ref for save in saves]
    return library.save(name, [bot], author=author, owner=owner, note=note, parents=parents)


def _candidates(part: MixPart, ref: str, bot: Bot) -> Iterator[tuple[set[Control], Source]]:
    modules = bot.recipe.layout.modules
    if part.module is None:
        candidates = {index: set(module.controls) for index, module in enumerate(modules)}
    else:
        choices = {module.name: {at: set(module.controls)} for at, module in enumerate(modules)}
        for index, module in enumerate(modules):
            choices |= {control: {index: {control}} for control in module.controls}
        if name_key(part.module) not in choices:
            raise unknown(f"module or control of {ref}", part.module, choices)
        candidates = choices[name_key(part.module)]
    for index, controls in candidates.items():
        yield controls, Source(ref, bot, index, part.ranks)


def _complete(givers: _Givers, ref: str, first: Bot) -> None:
    """Mines stay with the networks that laid them, the moving ones if there is a choice."""
    own: _Givers = {}
    for index, module in enumerate(first.recipe.layout.modules):
        own |= dict.fromkeys(module.controls, (Source(ref, first, index),))
    for stick in _STICKS:
        givers[stick] = givers[stick] or own.get(stick, ())
    for sources in (givers["move"], givers["shoot"], own.get("mine", ())):
        if not givers["mine"] and all("mine" in source.module.controls for source in sources):
            givers["mine"] = sources


def _pools(givers: _Givers) -> list[Pool]:
    """Controls share a module where the same networks give them all."""
    groups: dict[tuple[Source, ...], set[Control]] = {}
    for control, sources in givers.items():
        if sources:
            groups.setdefault(sources, set()).add(control)
    return [Pool(controls, sources) for sources, controls in groups.items()]


def _assemble(pools: list[Pool], first: Bot) -> Bot:
    modules = [pool.module() for pool in pools]
    if len({module.name for module in modules}) < len(modules):
        modules = [replace(module, name=module.controls[0]) for module in modules]
    size = max(pool.least_size() for pool in pools)
    if size > MAX_MEMBERS:
        raise UserError(f"a population has at most {MAX_MEMBERS} members, not {size}")
    breeding = replace(first.recipe.breeding, size=size)
    recipe = replace(first.recipe, layout=Layout(tuple(modules)), breeding=breeding)
    populations = [
        pool.scored(module, breeding) for pool, module in zip(pools, modules, strict=True)
    ]
    seed = [int(scored.population.genomes[0].digest, 16) for scored in populations]
    bot = Bot(first.name, recipe, populations, first.rewards, np.random.default_rng(seed))
    parents = [source.bot for pool in pools for source in pool.sources]
    bot.births = max(parent.births for parent in parents)
    bot.practised = max(parent.practised for parent in parents)
    bot.rules_version = min(parent.rules_version for parent in parents)
    settings = [kept.rewards for parent in parents for kept in parent.archive if recipe.archive]
    for rewards in [*settings, bot.rewards]:
        if entry := _entry(bot, pools, rewards):
            bot.crown(entry)
    return bot


def _entry(bot: Bot, pools: list[Pool], rewards: Mapping[str, float]) -> Champion | None:
    """Join each part's answer to these rewards. For the bot's own, that is each one's champion."""
    asked = None if rewards == bot.rewards else rewards
    found = [pool.best_for(asked, weights(rewards, bot.recipe)) for pool in pools]
    flown = [
        (pool, candidate.tally)
        for pool, candidate in zip(pools, found, strict=True)
        if candidate.tally[SECONDS] > 0
    ]
    if not flown:
        return None
    tally = flown[0][1].copy()
    for pool, own in flown[1:]:
        places = [COLUMNS.index(name) for c in pool.controls for name in _OWN_COLUMNS.get(c, ())]
        tally[places] = own[places] * tally[SECONDS] / own[SECONDS]
    genomes = map(fitted, (candidate.genome for candidate in found), bot.recipe.layout.modules)
    return Champion(tuple(genomes), tally, rewards)
