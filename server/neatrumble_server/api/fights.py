"""Training and duels, for scripts."""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from typing import Any

from neatrumble_server.api.saves import Contestant, Save, described, load, open_library, pilots_of
from neatrumble_server.bots import recipes
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.library.names import check_save_name
from neatrumble_server.training import course, duels
from neatrumble_server.training.drill import Drill
from neatrumble_server.training.executors import open_executor
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import check_rewards


def _executor(workers: int | None, scheduler: str | None) -> AbstractContextManager[Executor]:
    """One core unless asked: more need a script's `if __name__ == "__main__":` guard."""
    return open_executor(workers if workers is not None or scheduler else 1, scheduler)


def _check_seed(seed: int) -> None:
    if seed < 0:
        raise UserError("a seed is a whole number, 0 or more")


def train(
    name: str,
    *,
    arena_hours: float = 16.0,
    seed: int = 0,
    preset: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    rewards: Mapping[str, float] | None = None,
    start: Save | str | None = None,
    against: Sequence[Contestant] = (),
    on_lesson: Callable[[course.Progress], None] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    db: str | None = None,
) -> Save:
    """Evolve one bot, and save it as the next version of `name`.

    If anything interrupts it, the lessons that were finished are saved before the error goes on.
    """
    name, rewards = check_save_name(name), check_rewards(rewards or {})
    _check_seed(seed)
    if not 0 < arena_hours < math.inf:
        raise UserError("arena_hours must be a positive, finite number")
    if start is not None and (preset or recipe):
        raise UserError("a bot keeps its recipe: give `start`, or `preset` and `recipe`")
    against = [against] if isinstance(against, Contestant) else against
    opponents = [pilot for opponent in against for pilot in pilots_of(opponent, db)]
    start = load(start, db=db) if isinstance(start, str) else start
    if start is None:
        chosen = recipes.preset(preset or "default")
        bot = blank_bot(name, recipes.vary(chosen.recipe, recipe or {}), chosen.rewards, seed)
    else:
        bot = clone_bot(start._bots[0], name, seed)
    bot.steer(rewards)
    with open_library(db) as library, _executor(workers, scheduler) as executor:
        # A save that was loaded from another library has no place in this one's lineage.
        known = start and library.has(start.ref) and library.info(start.ref).digest == start.digest
        parents = [start.ref] if start and known else []
        whole: Bot | None = None
        try:
            for lesson in course.train(bot, arena_hours, Drill(executor, opponents)):
                whole = bot.copy()
                if on_lesson:
                    on_lesson(lesson)
        finally:
            if whole is not None:
                info = library.save(name, [whole], parents=parents)
    if whole is None:
        raise UserError(f"{arena_hours} arena-hours are too few for one lesson")
    return described(info, [whole])


def duel(
    a: Contestant,
    b: Contestant,
    *,
    minutes: float = 30.0,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    db: str | None = None,
) -> duels.Duel:
    """Five ships a side. A `ratio` above 1 means that `a` is the stronger."""
    _check_seed(seed)
    sides = pilots_of(a, db), pilots_of(b, db)
    with _executor(workers, scheduler) as executor:
        return duels.duel(*sides, minutes, seed, executor)
