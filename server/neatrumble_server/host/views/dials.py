"""The dials as people see them: the amount asked beside the amount measured."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from neatrumble_server.bots.match import Match
from neatrumble_server.host.game.group import Group, LiveBot
from neatrumble_shared.dials import DIAL_NAMES, amount_asked
from neatrumble_shared.wire.results import Reading


def bot_readings(match: Match, live: LiveBot) -> dict[str, Reading]:
    return _readings(match, [live], live.bot.rewards)


def group_readings(match: Match, group: Group) -> dict[str, Reading]:
    return _readings(match, group.bots, group.rewards)


def _readings(
    match: Match, bots: Sequence[LiveBot], positions: Mapping[str, float]
) -> dict[str, Reading]:
    """Each dial is read from the bots that have it at this position."""
    amounts = match.amounts().tolist()
    has_beacon = any(match.arena.ships[live.seat].beacon for live in bots)
    habits = {live: live.bot.usual_amounts for live in bots if live.bot.recipe.dials}
    readings = {}
    for dial, name in enumerate(DIAL_NAMES):
        position = positions[name]
        alike = [live for live in bots if live.bot.rewards[name] == position]
        usual = _mean([habits[live][dial] for live in alike if live in habits])
        asked = amount_asked(name, position, usual) if position and usual is not None else None
        measured = _mean([amounts[live.seat][dial] for live in alike])
        readings[name] = Reading(usual, asked, measured if has_beacon or name != "beacon" else None)
    return readings


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
