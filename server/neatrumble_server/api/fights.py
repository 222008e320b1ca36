"""Training and duels, for scripts."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from itertools import repeat
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from neatrumble_server.api import plans
from neatrumble_server.api.arguments import checked
from neatrumble_server.api.courses import CourseSource
from neatrumble_server.api.policy import Policy
from neatrumble_server.api.saves import Contestant, Save, described, load, open_library, pilots_of
from neatrumble_server.bots import recipes
from neatrumble_server.bots.advice import Advice, added
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.from_machine import bot_from_file, is_machine_file
from neatrumble_server.bots.revision import revise
from neatrumble_server.library.checkpoints import Checkpoints
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import MAX_NAME, MAX_NOTE, check_save_name, check_text
from neatrumble_server.library.training_plan import TrainingPlan
from neatrumble_server.modes.headless import headless_mode, scenario_on
from neatrumble_server.replays.duels import check_length, record_duel
from neatrumble_server.training import duels, trainer
from neatrumble_server.training.courses.trainer import CourseProgress, train_on_courses
from neatrumble_server.training.executors import check_main_guard, open_executor
from neatrumble_server.training.rollouts import AnyPilot
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import load_map
from neatrumble_shared.maps import Map
from neatrumble_shared.replay.file import SUFFIX as REPLAY_SUFFIX
from neatrumble_shared.util.outputs import Outputs, check_suffix
from neatrumble_shared.views import PilotFunction, as_function


def _executor(workers: int | None, scheduler: str | None) -> AbstractContextManager[Executor]:
    """One core unless asked: more need a script's `if __name__ == "__main__":` guard."""
    return open_executor(workers if workers is not None or scheduler else 1, scheduler)


def _newcomer(
    name: str, machine: str | None, preset: str | None, recipe: Mapping[str, Any] | None, seed: int
) -> Bot:
    chosen = recipes.preset(preset or "default")
    varied = changed(chosen.recipe, recipe or {})
    if machine is None:
        return blank_bot(name, varied, chosen.rewards, seed)
    return bot_from_file(name, machine, varied, chosen.rewards, seed)


def _heir(name: str, save: Save, seed: int | None) -> Bot:
    """Without a seed of its own, it goes on exactly as the saved bot would have."""
    saved = save._strongest
    bot = saved.copy() if seed is None else clone_bot(saved, name, seed)
    bot.name = name
    return bot


def _parents(library: Library, start: Save | str | None) -> list[str]:
    """A save that was loaded from another library has no place in this one's lineage."""
    if not isinstance(start, Save) or not start.version or not library.has(start.ref):
        return []
    here, loaded = library.info(start.ref), start._info
    return [start.ref] if (here.digest, here.private) == (loaded.digest, loaded.private) else []


@checked
def train(
    name: str,
    *,
    arena_hours: float | None = None,
    seed: int | None = None,
    preset: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    rewards: Mapping[str, float] | None = None,
    advice: Sequence[str] = (),
    pinned: Sequence[str] = (),
    start: Save | str | os.PathLike[str] | None = None,
    against: Sequence[Contestant] | None = None,
    modes: Sequence[str] | None = None,
    maps: Sequence[str | Path | Map] | None = None,
    courses: Sequence[CourseSource] | None = None,
    author: str = "",
    note: str = "",
    on_start: Callable[[TrainingPlan], None] = lambda plan: None,
    on_lesson: Callable[[Any], None] = lambda lesson: None,
    stop: Callable[[], bool] = lambda: False,
    workers: int | None = None,
    scheduler: str | None = None,
    db: str | None = None,
) -> Save:
    """Evolve one bot, and save it as the next version of `name`.

    That version is kept up to date as the run goes. If anything interrupts it, the lessons that
    were finished are saved before the error goes on. A saved bot goes on as it was trained, but for
    the options that are given.
    """
    check_main_guard()  # a worker that went on would save a version of its own
    # All that could refuse the save is checked now, not after hours of work.
    name = check_save_name(name)
    check_text(note, "a note", MAX_NOTE)
    check_text(author, "an author's name", MAX_NAME)
    start = os.fspath(start) if isinstance(start, os.PathLike) else start
    if start is None or (isinstance(start, str) and is_machine_file(start)):
        bot = _newcomer(name, start, preset, recipe, seed or 0)
    elif preset:
        raise UserError("a saved bot keeps its recipe: give no preset, only changes as a recipe")
    else:
        start = load(start, db=db) if isinstance(start, str) else start
        bot = _heir(name, start, seed)
        if recipe:
            revise(bot, recipe)
    for texts, is_pinned in ((advice, False), (pinned, True)):
        for text in [texts] if isinstance(texts, str) else texts:
            bot.set_advice(
                added(bot.advice, Advice(parse_rule(text), author or "train", is_pinned))
            )
    earlier = (start._plan if isinstance(start, Save) else None) or TrainingPlan()
    resumes_courses = all(option is None for option in (courses, modes, maps, against))
    courses = earlier.courses if resumes_courses else courses
    plan, company = plans.plan_fights(
        TrainingPlan() if courses else earlier, modes, maps, against, db
    )
    if courses:
        plan = plans.with_courses(plan, courses, rewards or {}, db)
    else:
        bot.steer(rewards or {})
    plan, effort = plans.with_hours(plan, earlier, bot, arena_hours)
    syllabus = plans.courses_left(plan, bot) if resumes_courses else plan.courses
    on_start(plan)
    with open_library(db) as library:
        private = isinstance(start, Save) and start._info.private
        checkpoints = Checkpoints(library, name, author, note, _parents(library, start), private)
        whole: Bot | None = None
        failure: UserError | None = None
        try:
            with _executor(*(None, None) if courses else (workers, scheduler)) as executor:
                lessons: Iterator[tuple[Bot, trainer.Progress | CourseProgress]] = (
                    train_on_courses(bot, syllabus, effort)
                    if courses
                    else zip(repeat(bot), trainer.train(bot, effort, executor, company))
                )
                for trained, lesson in lessons:
                    hours = earlier.hours_done + lesson.arena_hours
                    whole, plan = trained.copy(), replace(plan, hours_done=hours)
                    checkpoints.offer(whole, plan)
                    on_lesson(lesson._replace(arena_hours=hours))
                    if stop():
                        break
        except UserError as refusal:
            if whole is None:
                raise
            failure = refusal
        finally:
            if whole is not None:
                info = checkpoints.finish(whole, plan)
    if failure:
        raise UserError(f"{failure}; the finished lessons are saved as {info.ref}")
    if whole is None:
        raise UserError(f"{effort} arena-hours are too few for one lesson")
    return described(info, [whole], plan)


def _side(
    side: Contestant | Policy | PilotFunction, db: str | None
) -> tuple[str, Sequence[AnyPilot]]:
    if isinstance(side, Policy):
        return side.name, [side._brain]
    if isinstance(side, Save | str):
        return side.ref if isinstance(side, Save) else side.strip(), pilots_of(side, db)
    return getattr(side, "__name__", "a function"), [as_function(side)]


@checked
def duel(
    a: Contestant | Policy | PilotFunction,
    b: Contestant | Policy | PilotFunction,
    *,
    minutes: float = 30.0,
    seed: int = 0,
    mode: str = "free",
    map: str | Path | Map = "open",
    record: str | Path | None = None,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    db: str | None = None,
) -> duels.Duel:
    """Five ships a side. A `ratio` above 1 means that `a` is the stronger."""
    game_mode = headless_mode(mode)
    scenario = scenario_on(game_mode, load_map(map))
    path = None if record is None else Path(record)
    outputs = Outputs(path, force=force, inputs=[] if isinstance(map, Map) else [map], db=db)
    check_suffix(path, REPLAY_SUFFIX)
    if path:
        check_length(minutes)
    (a, ours), (b, theirs) = _side(a, db), _side(b, db)
    sides = ours, theirs
    if callable(ours[0]) or callable(theirs[0]):  # no other process is given anybody's code
        workers = scheduler = None
    with _executor(workers, scheduler) as executor:
        result = duels.duel(*sides, minutes, seed, executor, scenario, game_mode.sides())
    if path:
        rollouts = duels.duel_rollouts(*sides, minutes, seed, scenario, game_mode.sides())
        outputs.write(path, record_duel(a, b, rollouts))
    return result
