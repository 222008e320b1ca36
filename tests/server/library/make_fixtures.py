"""Write the present format's fixtures: `python -m tests.server.library.make_fixtures`.

Run it once for each new file format or migration. The fixtures of a release are never rewritten.
"""

import gzip
import json
import tempfile
from pathlib import Path

import numpy as np

from neatrumble_server.bots.advice import Advice
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.library import exchange, files, ratings
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.courses import save_course
from neatrumble_server.library.files import FORMAT_VERSION
from neatrumble_server.library.history import History, Mark, Sample
from neatrumble_server.library.journal import Journal, LogEntry
from neatrumble_server.library.library import Library
from neatrumble_server.library.mixing import mix
from neatrumble_server.library.records import Rating
from neatrumble_server.library.schema import revision_of
from neatrumble_server.library.training_plan import Opponent, TrainingPlan
from neatrumble_server.neat.network import Network
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.trainer import train
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.wire.requests import MixPart
from tests.support.bots import tactics
from tests.support.courses import EVERY_SETTING as COURSE
from tests.support.saves import Clock, small_bot

FOLDER = Path(__file__).parent / "fixtures"
TRAINING = TrainingPlan(("hill",), (COURSE.map,), (Opponent("ann@1", "0" * 64),), (COURSE,), 1.5, 4)


def responses(bots):
    """What each champion's networks put out at their third sight of some fixed inputs."""
    found = []
    brains = [bot.champion for bot in bots]
    evolved = [brain.tactics for brain in brains if len(brain.tactics.links)]
    for genome in (*(genome for brain in brains for genome in brain.genomes), *evolved):
        network, inputs = Network(genome), np.sin(np.arange(len(genome.inputs)))
        found += [network(inputs) for _ in range(3)][-1].tolist()
    return found


def facts(library, ref):
    """Records are read as they are stored, since a bot of an older format opens with fewer."""
    (info, bots), stored = library.load(ref), files.decode(library.export(ref)[1]).bots
    return {
        "label": [info.digest, info.author, info.created, info.note, info.rewards],
        "bots": [
            [bot.name, bot.births, len(record.archive), len(record.past_champions)]
            for bot, record in zip(bots, stored, strict=True)
        ],
        "tallies": [
            float(np.frombuffer(s.practice).sum() + np.frombuffer(s.live).sum())
            for record in stored
            for s in record.populations
        ],
        "responses": responses(bots),
    }


def populate(library):
    recipe, rewards = PRESETS["default"]
    recipe = changed(recipe, {"breeding": {"size": 2}})
    veteran = small_bot(1, size=3, growth=20)
    veteran.give_birth()
    refined = blank_bot("Mira", changed(recipe, {"refinement": {"hidden": 2}}), rewards, 4)
    hand_over(refined)
    refined.instil(tactics(("self.shield", "approach", 0.7)))
    list(train(refined, 0.2, InlineExecutor()))
    refined.set_advice((Advice(parse_rule("when the enemy is weak, close in"), "Zoë", True),))
    refined.teachers = {"racer": "the vote of Zoë"}
    refined.keep_course(COURSE)
    save_course(library, COURSE, author="Zoë")
    bots = [
        veteran,
        refined,
        small_bot(2, name="Rigel", preset="paper", size=2),
        bot_from_file("Altair", Path("duellist.toml"), recipe, rewards, 3),
    ]
    library.save("Café", bots, author="Zoë", note="one of each kind", training=TRAINING)
    library.branch("Café/Rigel", "gone")
    mix(library, "duo", [MixPart("Café", "move"), MixPart("gone", "shoot")])
    library.delete("gone")
    library.save("squad", bots[2:3], owner="an id", private=True)
    ratings.record(library.database, "duo", Rating(812.5, 14, 6))
    Autosaves(library, "main").write(bots[:1], parents=["Café"])
    Journal(library.database, "main").record([LogEntry(1, "Zoë", "save", "Café@1")])
    Journal(library.database, "main").remember("example", {"key": "value"})
    History(library.database, "main").record([Sample(1, {"a": 0.7}), Mark(2, "Zoë", "did", ["a"])])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        exchange.BUILT_IN_FOLDER, path = Path(scratch), Path(scratch) / "library.sqlite"
        with Library(f"sqlite:///{path}", clock=Clock()) as library:
            populate(library)
            with library.database.reading() as session:
                stem = f"format{FORMAT_VERSION}-schema{revision_of(session.connection(), path)}"
            (FOLDER / f"{stem}.rumble").write_bytes(library.export("Café")[1])
            expected = {ref: facts(library, ref) for ref in ("Café@1", "duo@1", "auto:main@1")}
        (FOLDER / f"{stem}.sqlite.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
        (FOLDER / f"{stem}.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
