"""How large a library grows over 30 days of autosaves, on a simulated clock.

    python benchmarks/library_month.py [--db URL] [--bots 10] [--all]

The bots share the skills of `starter`, and have full archives. At every autosave the skills, and
each bot's tactics and records, are all new. With `--apart`, each bot has skills of its own.
Of the 86,400 autosaves, all pass through the thinning rule. Written to the database
are each hour's first and all of the hour before each measurement, which include every one that is
kept then; the run checks that. `--all` writes every one, which takes hours.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sqlalchemy import text

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.stored import genomes_of
from neatrumble_server.library import genome_bytes
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.library import Library
from neatrumble_server.library.thinning import DAY, HOUR, Autosave, surplus
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.settings import Mutation
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import give_lesson

PERIOD = 30
MEASURED = (15 * DAY, 30 * DAY)


def evolved(seed, starter):
    bot = clone_bot(starter, f"Bot{seed}", seed)
    give_lesson(bot, InlineExecutor(), 18_000, frozen=True)
    return bot


def renew(bots, rng, *, apart):
    def fresh(genomes):
        nudge = Mutation(weights=1.0, add_link=0, add_node=0, remove_link=0, remove_node=0)
        return tuple(mutate(genome, nudge, int(rng.integers(2**62))) for genome in genomes)

    skills = None
    for bot in bots:
        if apart or skills is None:
            parts = ("genomes", "actors", "critics")
            skills = replace(bot.skills, **{p: fresh(getattr(bot.skills, p)) for p in parts})
        [scored], bot.skills = bot.populations, skills
        scored.population.genomes = list(fresh(scored.population.genomes))
        scored.practice[:], scored.live[:] = rng.random((2, *scored.practice.shape))
        bot.archive = tuple(entry._replace(genomes=fresh(entry.genomes)) for entry in bot.archive)


def megabytes(library):
    if library.database.is_sqlite:
        path = Path(str(library.database))
        return sum(file.stat().st_size for file in path.parent.glob(f"{path.name}*")) / 1e6
    with library.database.reading() as session:
        return session.scalar(text("SELECT pg_database_size(current_database())")) / 1e6


def month(url, bot_count, write_all, apart):
    rng, now = np.random.default_rng(0), 0
    with Library(url, clock=lambda: float(now)) as library:
        bots = [evolved(seed, library.load("starter").bots[0]) for seed in range(bot_count)]
        autosaves, kept, seconds = Autosaves(library, "benchmark"), [], []
        for now in range(0, MEASURED[-1] + 1, PERIOD):
            kept.append(Autosave(now, now, "", False))
            unwanted = surplus(kept)
            kept = [autosave for autosave in kept if autosave.version not in unwanted]
            if write_all or now % HOUR == 0 or any(0 <= end - now <= HOUR for end in MEASURED):
                renew(bots, rng, apart=apart)
                began = time.perf_counter()
                autosaves.write(bots)
                seconds.append(time.perf_counter() - began)
            if now in MEASURED:
                stored = sorted(info.created for info in autosaves.history())
                assert stored == [autosave.created for autosave in kept]
                print(
                    f"day {now // DAY}: {len(kept)} autosaves, {megabytes(library):.0f} MB",
                    flush=True,
                )
    sizes = [len(genome_bytes.encode(genome)) for bot in bots for genome in genomes_of(bot)]
    print(f"{len(sizes)} genomes of {statistics.mean(sizes):.0f} bytes in each autosave")
    print(f"{len(seconds)} written, in a median of {statistics.median(seconds):.2f} s each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--db", help="an empty database; by default a passing SQLite file")
    parser.add_argument("--bots", type=int, default=10)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--apart", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        month(
            options.db or f"sqlite:///{folder}/library.sqlite",
            options.bots,
            options.all,
            options.apart,
        )
