"""Keeping a bot's strength up to date, by short duels with the panel. They teach it nothing."""

from concurrent.futures import Executor

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.hall_of_fame import Rated, with_entries
from neatrumble_server.bots.strength import MatchUp
from neatrumble_server.training.duels import LOSSES_A_MINUTE, SHIPS_A_SIDE
from neatrumble_server.training.rollouts import Rollout, RolloutBatch
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.strength import Strength

_SHARE = 0.03  # of a lesson's effort, on top of it
_SECONDS = 60.0  # of a duel. Much less would be mostly the approach
# Earlier duels count for so much less at each new one, once a bot changes slowly.
_MOST_MEMORY, _MEMORY_AGE = 0.85, 16


def measure_strength(bot: Bot, executor: Executor, lesson_effort: float) -> Strength:
    """The pilots take turns. All are met if some never were."""
    duels = round(lesson_effort * _SHARE / (2 * SHIPS_A_SIDE * _SECONDS))
    duels = max(duels, len(SCRIPTED_PILOTS) if bot.strength is None else 1)
    pilots = [
        SCRIPTED_PILOTS[(bot.lessons * duels + turn) % len(SCRIPTED_PILOTS)]
        for turn in range(duels)
    ]
    champion, match_ups = bot.champion, dict(bot.match_ups)
    rollouts = [
        Rollout([champion, pilot] * SHIPS_A_SIDE, _SECONDS, bot.lessons * duels + turn)
        for turn, pilot in enumerate(pilots)
    ]
    age = bot.skills.hours if bot.skills else bot.lessons
    memory = min(age / (age + _MEMORY_AGE), _MOST_MEMORY)
    for pilot, outcome in zip(pilots, RolloutBatch(executor, rollouts).outcomes(), strict=True):
        lost, beaten = outcome.lost.reshape(-1, 2).sum(0).tolist()
        lost += max(LOSSES_A_MINUTE * _SECONDS / 60 - beaten, 0)
        before = match_ups.get(pilot, MatchUp(0.0, 0.0))
        match_ups[pilot] = MatchUp(before.beaten * memory + beaten, before.lost * memory + lost)
    bot.match_ups = match_ups
    assert bot.strength is not None
    if bot.rewards == DEFAULT_REWARDS and not bot.advice:  # or the rating would be that of a style
        rated = Rated(Brain(champion.layout, champion.genomes), bot.strength.rating)
        bot.hall_of_fame = with_entries(bot.hall_of_fame, [rated])
    return bot.strength
