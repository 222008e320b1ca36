"""A run's champion, filed with its result, so that a study's can be saved and watched."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.experiments.study import Champion, Results
from neatrumble_server.library.contents import pack, stored_bots, unpack
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_NAME
from neatrumble_shared.wire.text import name_key


def champion_of(bots: Sequence[Bot]) -> Champion:
    """The fittest bot's, as a bot that holds no other genome, and so flies only that."""
    fittest = max(bots, key=_best_fitness)
    bot, champion = fittest.copy(), fittest.champion_genomes
    entry = fittest.best_entry()
    bot.refound(champion)
    bot.archive, bot.hall_of_fame = (entry,) if entry else (), ()
    packed = pack([bot])
    return Champion(packed.content, list(packed.genomes.values()))


def _best_fitness(bot: Bot) -> float:
    return float(np.nan_to_num(bot.populations[0].fitness(), nan=-np.inf).max())


def typical_champions(results: Results, measure: str) -> list[Bot]:
    """For each set-up that of its median run, named for it. The best run's would flatter it."""
    bots: dict[str, Bot] = {}
    for number, (setup, runs) in enumerate(results.items(), start=1):
        champion = sorted(runs, key=lambda run: run.measures[measure])[len(runs) // 2].champion
        if champion is None:
            raise UserError(f"the runs of {setup!r} were filed without champions; run them anew")
        [bot] = unpack(stored_bots(champion.content), champion.genomes)
        bot.name = setup if len(setup) <= MAX_NAME else ""
        if not bot.name or name_key(bot.name) in bots:
            bot.name = f"{number} {setup}"[:MAX_NAME].strip()
        bots[name_key(bot.name)] = bot
    return list(bots.values())
