"""What a bot has evolved, and who taught it what, for people to read."""

from collections import Counter
from collections.abc import Iterable

from neatrumble_server.arena.tally import ALIVE
from neatrumble_server.bots.archive import nearest
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.species import names, pooled, styles
from neatrumble_server.bots.tactics import pruned, sentences
from neatrumble_shared.rewards import DEFAULT_REWARDS, TERMS
from neatrumble_shared.species import KINDS, KINDS_BY_DIAL, kind_of
from neatrumble_shared.wire.results import Advised, Evolved, Species


def species_of(bot: Bot) -> dict[int, Species]:
    """By number, the largest first. One that has yet to fly is left out."""
    scored = bot.populations[0]
    numbers, sizes, totals = pooled(scored.population.species, scored.practice + scored.live)
    flown, entry = totals[:, ALIVE] > 0, bot.best_entry()
    shown = styles(totals[flown])
    named = names(shown, styles(entry.tally if entry else totals[0]))
    return {
        number: Species(name, size, dict(zip(KINDS_BY_DIAL, style, strict=True)))
        for number, name, size, style in zip(
            numbers[flown].tolist(),
            named,
            sizes[flown].tolist(),
            shown.round(3).tolist(),
            strict=True,
        )
    }


def sizes_of(species: Iterable[Species]) -> dict[str, int]:
    """By kind, the largest first."""
    sizes = Counter[str]()
    for one in species:
        sizes[kind_of(one.name)] += one.size
    return dict(sizes.most_common())


def shares_of(species: Iterable[Species]) -> dict[str, float]:
    sizes = sizes_of(species)
    return {kind: round(size / sum(sizes.values()), 3) for kind, size in sizes.items()}


def advised(bot: Bot) -> list[Advised]:
    entry = bot.best_entry() if bot.skills else None
    champion = entry.genomes[0] if entry else bot.prior
    return [Advised(str(one.rule), one.who, one.fate(champion)) for one in bot.advice]


def _moved(bot: Bot) -> dict[str, str]:
    """Who set each slider that is off its default, by its label."""
    return {
        term.label: bot.teachers[term.name]
        for term in TERMS
        if term.name in bot.teachers and bot.rewards[term.name] != term.default
    }


def origins(bot: Bot) -> dict[str, str]:
    """Whom it owes each of its champion's sentences to, and each kind of species, where known."""
    found = {kind: bot.teachers[kind] for kind in KINDS if kind in bot.teachers}
    if bot.skills and (usual := nearest(bot.archive, DEFAULT_REWARDS)) and (moved := _moved(bot)):
        before = sentences(pruned(usual.genomes[0], bot.prior)) if bot.archive[1:] else []
        cause = ", ".join(f"{label} by {who}" for label, who in moved.items())
        new = (said for said in sentences(bot.champion.tactics) if said not in before)
        found |= dict.fromkeys(new, f"evolved for {cause}")
    found |= dict.fromkeys(sentences(bot.taught), "given to it, by showing or in a file")
    return found | {str(one.rule): f"{one.who}'s advice" for one in bot.advice if not one.dropped}


def teaching(bot: Bot) -> list[str]:
    """Who taught it what, a line each."""
    return [
        *(f'{one.who} advised "{one.rule}" ({one.fate})' for one in advised(bot)),
        *(f"{who} moved the slider {label}" for label, who in _moved(bot).items()),
        *(f"{bot.teachers[kind]} favoured its {kind}s" for kind in KINDS if kind in bot.teachers),
    ]


def evolved(bot: Bot) -> Evolved:
    skills, species = bot.skills.digest if bot.skills else None, list(species_of(bot).values())
    return Evolved(skills, sentences(bot.champion.tactics), species, advised(bot), teaching(bot))
