"""Small bots for the library's tests, and ways to compare bots and databases."""

import numpy as np
from sqlalchemy import func, select

from neatrumble_server.arena.tally import ALIVE, DAMAGE, SECONDS
from neatrumble_server.bots import stored
from neatrumble_server.bots.archive import Champion
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.stored import store
from neatrumble_server.library.models import Base, GenomeRow
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.settings import Mutation
from neatrumble_shared.rewards import TEMPERAMENTS

_GROWTH = Mutation(add_link=1.0, add_node=0.5, recurrent=0.6, new_weight=0.3, hidden="tanh")


def small_bot(seed=0, *, name="Vega", preset="default", size=4, growth=0, **changes):
    """A bot whose members have records, and whose two champions are none of its members."""
    recipe = changed(PRESETS[preset].recipe, {"breeding": {"size": size}, **changes})
    bot = blank_bot(name, recipe, PRESETS[preset].rewards, seed)
    rng = np.random.default_rng(seed)

    def grown(genome, steps):
        for _ in range(steps):
            genome = mutate(genome, _GROWTH, int(rng.integers(2**62)))
        return genome

    for scored in bot.populations:
        scored.population.genomes = [grown(genome, growth) for genome in scored.population.genomes]
        scored.practice[:, [SECONDS, ALIVE]] = 24
        scored.practice[:, DAMAGE] = rng.permutation(size)
    tally = bot.populations[0].practice[0].copy()
    tally[DAMAGE] = size + seed % 100
    bot.archive = tuple(
        Champion(tuple(grown(s.population.genomes[0], 3) for s in bot.populations), tally, rewards)
        for rewards in (TEMPERAMENTS["sniper"], bot.rewards)
    )
    return bot


def digest_of(bots):
    return stored.digest_of(map(store, bots))


def whole(bots):
    """Everything about some bots, in a form that compares."""
    return [store(bot) for bot in bots]


def everything_in(library):
    with library.database.reading() as session:
        return {
            table.name: sorted(map(repr, session.execute(select(table))))
            for table in Base.metadata.sorted_tables
        }


def genome_count(library):
    with library.database.reading() as session:
        return session.scalar(select(func.count(GenomeRow.id)))


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now
