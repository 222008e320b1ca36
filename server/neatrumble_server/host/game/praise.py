"""Praising and scolding a bot, and saying what came of it."""

import math

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.match import Match


def give_praise(match: Match, seat: int, *, good: bool) -> str:
    """Return what it did to the genomes that were flying."""
    runner = match.runners[seat]
    bot, members = runner.bot, runner.members
    before = [_place(bot, module, member) for module, member in enumerate(members)]
    match.praise(seat, 1.0 if good else -1.0)
    effects = []
    for module, (member, flying) in enumerate(zip(members, runner.members, strict=True)):
        old, new = before[module], _place(bot, module, member)
        size = len(bot.populations[module].population)
        if old is None or new is None:
            effect = "is not ranked yet, and keeps the mark"
        elif old == new:
            effect = f"stays in place {new} of {size}"
        else:
            effect = f"{'rises' if new < old else 'falls'} from place {old} to {new} of {size}"
        successor = "" if flying == member else f", and {flying} takes over"
        effects.append(f"genome {member} {effect}{successor}")
    return "; ".join(effects)


def _place(bot: Bot, module: int, member: int) -> int | None:
    scored = bot.populations[module]
    slot = scored.slot_of(member)
    if slot is None or math.isnan(scored.fitness()[slot]):
        return None
    return scored.ranking().index(slot) + 1
