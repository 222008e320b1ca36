"""Make the built-in saves from nothing, and write them into a folder.

    python -m benchmarks.levels FOLDER [--only starter-easy starter-medium] [--db URL]

`starter` takes about 45 minutes of one core, and the others seconds. `--from SAVE` gives `starter`
that save's skills in place of its first two stages. `benchmarks.learning --saves` measures them.
"""

import argparse
import tempfile
from pathlib import Path

from neatrumble_server import api
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import BUILT_IN, STARTER
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import give_lesson
from neatrumble_server.training.rating import measure_strength
from neatrumble_shared.map_files import shipped_maps
from neatrumble_shared.rewards import TEMPERAMENTS
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR as HOUR

EVERYWHERE = {"modes": ["free", "teams", "hill"], "maps": list(shipped_maps())}
# Evolution soon learns to keep its distance. Without it, a beginner comes looking for people.
NO_HEAD_START = {"refinement": {"from_hours": 0}}
# The arguments of `train` for each stage. Each seed was picked from a few, for its level and for
# lively play.
STAGES = {
    "starter-easy": [{"seed": 1, "arena_hours": 2, "recipe": NO_HEAD_START}],
    "starter-medium": [{"seed": 3, "arena_hours": 14, "recipe": NO_HEAD_START}],
    STARTER: [
        {"seed": 7, "arena_hours": 1024, "recipe": {"schooling": {"kills_a_minute": 2.2}}},
        {"arena_hours": 800, "recipe": {"schooling": {"kills_a_minute": 2.15}}, **EVERYWHERE},
    ],
}
NOTES = {
    "starter-easy": "Easy: a beginner that comes looking for you, and aims badly.",
    "starter-medium": "Medium: it aims and dodges about as well as the scripted ace.",
    STARTER: "Hard: it has practised on every map, and beats every scripted pilot.",
}
PRESETS = ("aggressive", "sniper", "evasive")


def finish(bot, presets):
    """Evolve champions for some presets, so that those act at once, and then the usual species."""
    for preset, hours in (*((name, 8) for name in presets), ("default", 8 if presets else 2)):
        bot.steer(TEMPERAMENTS[preset])
        for _ in range(hours):
            give_lesson(bot, InlineExecutor(), HOUR, frozen=True)
    measure_strength(bot, InlineExecutor(), 10 * HOUR)


def make(name, db, start=None):
    for stage in () if start else STAGES[name]:
        start = api.train(f"new {name}", start=start, db=db, **stage).ref
    with Library(db) as library:
        [bot] = library.load(start).bots
        bot.name, bot.recipe = name.removeprefix("starter-"), Recipe(bot.recipe.layout)
        make_ready(bot)
        finish(bot, PRESETS if name == STARTER else ())
        return library.export(library.save(f"made {name}", [bot], note=NOTES[name]).ref)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=BUILT_IN, default=BUILT_IN)
    parser.add_argument("--from", dest="start")
    parser.add_argument("--db")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        db = options.db or f"sqlite:///{scratch}/library.sqlite"
        for name in options.only:
            made = make(name, db, options.start if name == STARTER else None)
            (options.folder / f"{name}.rumble").write_bytes(made)


if __name__ == "__main__":
    main()
