"""A lesson: PPO improves a bot's skills, and rtNEAT its tactics.

One coordinator hands out tasks of a fixed size, and takes the outcomes in order. So the result does
not depend on the workers, and between two lessons the bot is the whole state of a run.
"""

from concurrent.futures import Executor

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.growth import hand_over, make_ready
from neatrumble_server.training.environments import senses_for
from neatrumble_server.training.evolution import evolve
from neatrumble_server.training.opponents import NO_COMPANY, Company
from neatrumble_server.training.refinement import refine
from neatrumble_shared.rewards import DEFAULT_REWARDS

SHORTEST_LESSON = 30  # in arenas
_SETTLING_HOURS = 12.0  # of evolution, after the sliders have moved
_GHOST_SHARE = 0.5  # of a lesson, for tactics, while there are people to adapt to


def give_lesson(
    bot: Bot,
    executor: Executor,
    ship_seconds: float,
    company: Company = NO_COMPANY,
    *,
    frozen: bool = False,
) -> None:
    """Spend up to so much effort on a bot. With `frozen`, its skills stay as they are."""
    settings = bot.recipe.refinement
    if not frozen:
        make_ready(bot, senses_for(company.environments))
    # The steps by which a whole network evolves would soon lose its courses.
    if settings.share > 0 and (bot.evolved_hours >= settings.from_hours or bot.courses):
        hand_over(bot)
    share = 0.0 if frozen or not bot.skills or is_settling(bot) else settings.share
    if company.ghosts:
        share = min(share, 1 - _GHOST_SHARE)
    if share > 0:
        refine(bot, executor, ship_seconds * share, company)
    if share < 1:
        evolve(bot, executor, ship_seconds * (1 - share), company)
    bot.lessons += 1


def is_settling(bot: Bot) -> bool:
    """Whether its tactics have yet to answer its sliders or advice. They then get whole lessons."""
    if bot.skills and any(advice.on_trial for advice in bot.advice):
        return True
    return bot.rewards != DEFAULT_REWARDS and bot.evolved_hours < _SETTLING_HOURS
