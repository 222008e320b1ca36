"""Saves, as a script sees them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from neatrumble_server.api.policy import Policy
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.from_machine import bot_from_file, is_machine_file
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.stored import digest_of, store
from neatrumble_server.bots.strength import rating_of
from neatrumble_server.library.contents import summary_of
from neatrumble_server.library.courses import load_course
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import nearest_save_name
from neatrumble_server.library.records import SaveInfo
from neatrumble_server.library.training_plan import TrainingPlan
from neatrumble_server.networks.form import write_form
from neatrumble_shared.course_files import read_course, shipped_courses
from neatrumble_shared.courses import Course
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.util.spelling import meant


@dataclass(frozen=True)
class Save:
    """One version of a save. It holds its bots, so it can be used without the library."""

    name: str
    version: int
    digest: str
    note: str
    rewards: Mapping[str, float]
    _bots: Sequence[Bot] = field(repr=False, compare=False)
    _info: SaveInfo = field(repr=False, compare=False)
    _plan: TrainingPlan | None = field(repr=False, compare=False)

    @property
    def ref(self) -> str:
        return self._info.ref

    @property
    def bots(self) -> list[str]:
        return [bot.name for bot in self._bots]

    @property
    def _strongest(self) -> Bot:
        return max(self._bots, key=lambda bot: rating_of(bot.match_ups))

    def policy(self) -> Policy:
        """The champion, with its dials as saved. Of several bots, the one measured strongest."""
        bot = self._strongest
        return Policy(bot.name, bot.champion, partial(write_form, bot))


# A save, a reference to one, or the name of a scripted pilot.
Contestant = Save | str


def described(info: SaveInfo, bots: Sequence[Bot], plan: TrainingPlan | None) -> Save:
    return Save(info.name, info.version, info.digest, info.note, info.rewards, bots, info, plan)


def load(ref: str, *, db: str | None = None) -> Save:
    """Read `NAME`, `NAME@3` or `NAME@3/BOT` from a library, or a state machine's `FILE.toml`."""
    if is_machine_file(ref):
        return _machine(ref.strip())
    with open_library(db) as library:
        info, bots = library.load(ref)
        return described(info, bots, library.training(info.ref))


def _machine(file: str) -> Save:
    """As version 0 of a save that no library has."""
    name = nearest_save_name(Path(file).stem)
    bot = bot_from_file(name, file, *PRESETS["default"], 0)
    label = (file, name, 0, digest_of([store(bot)]), "", 0.0, "")
    info = SaveInfo(
        *label,
        [],
        dict(bot.rewards),
        bot.rules_version,
        [summary_of(bot)],
        False,
        False,
        False,
        False,
        None,
    )
    return described(info, [bot], None)


def open_library(db: str | None) -> Library:
    return Library(db or os.environ.get("NEATRUMBLE_DB") or None)


def pilots_of(contestant: Contestant, db: str | None) -> list[Pilot]:
    if isinstance(contestant, str):
        if (name := contestant.strip().lower()) in SCRIPTED_PILOTS:
            return [name]
        contestant = load(contestant, db=db)
    return [bot.champion for bot in contestant._bots]


def course_of(source: str | os.PathLike[str] | Course, db: str | None) -> Course:
    """A course, its file, or the name of one that is shipped or in the library."""
    if isinstance(source, Course):
        return source
    if not isinstance(source, str) or source.strip().lower().endswith(".toml"):
        return read_course(Path(source))
    if name := meant(source, shipped_courses()):
        return shipped_courses()[name]
    with open_library(db) as library:
        return load_course(library, source)
