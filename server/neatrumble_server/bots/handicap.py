"""How a bot flies below its strength: with earlier skills, and with lapses of attention."""

from typing import NamedTuple

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.hall_of_fame import Rated
from neatrumble_server.bots.strength import rating_of

# In duels a rating falls with about the square of the share of decisions that are made.
_LAPSE_POWER = 2.0
_MOST_LAPSE = 0.9
_UNMEASURED = 1.0  # the rating assumed of a champion that has met no scripted pilot


class Handicap(NamedTuple):
    skills: Rated | None = None  # which fly in place of its own, under its present tactics
    lapse: float = 0.0  # see `Ship.lapse`
    rating: float | None = None  # that they come to, if either holds it back


NO_HANDICAP = Handicap()


def full_rating(bot: Bot) -> float:
    """0 for one that must not be held back: it knows nothing yet, or learns only in the game."""
    if not (bot.archive and bot.recipe.practises):
        return 0.0
    return rating_of(bot.match_ups) or _UNMEASURED


def handicap_for(bot: Bot, wanted: float) -> Handicap:
    """The weakest skills that are rated `wanted` or more, with lapses for what they have over."""
    flown, rating = None, full_rating(bot)
    for entry in bot.hall_of_fame if bot.skills else ():
        if wanted <= entry.rating < rating:
            flown, rating = entry, entry.rating
    if rating <= wanted:
        return Handicap(flown, 0.0, wanted) if flown else NO_HANDICAP
    return Handicap(flown, min(1 - (wanted / rating) ** (1 / _LAPSE_POWER), _MOST_LAPSE), wanted)
