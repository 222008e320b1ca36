"""What a bot has evolved, for people to read."""

from neatrumble_server.arena.tally import ALIVE
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.species import STYLES, names, pooled, styles
from neatrumble_server.bots.tactics import sentences
from neatrumble_shared.wire.results import Evolved, Species


def species_of(bot: Bot) -> dict[int, Species]:
    """By number, the largest first. One that has yet to fly is left out."""
    scored = bot.populations[0]
    numbers, sizes, totals = pooled(scored.population.species, scored.practice + scored.live)
    flown, entry = totals[:, ALIVE] > 0, bot.best_entry()
    shown = styles(totals[flown])
    named = names(shown, styles(entry.tally if entry else totals[0]))
    return {
        number: Species(name, size, dict(zip(STYLES, style, strict=True)))
        for number, name, size, style in zip(
            numbers[flown].tolist(),
            named,
            sizes[flown].tolist(),
            shown.round(3).tolist(),
            strict=True,
        )
    }


def evolved(bot: Bot) -> Evolved:
    skills = bot.skills.digest if bot.skills else None
    return Evolved(skills, sentences(bot.champion.tactics), list(species_of(bot).values()))
