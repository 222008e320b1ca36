"""The subjects of the history's curves: the shared bots, each squad, and each bot by its name."""

from collections.abc import Iterable
from functools import lru_cache

from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.page.scene import Flier, Group, subjects_of
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR
from neatrumble_shared.wire.text import name_key

_key = lru_cache(1024)(name_key)


def group_subject(game: Game, squad: Squad | None) -> str:
    """Hero mode has its own shared bots, and squads fly in every mode."""
    return f"squads/group/{_key(squad.name)}" if squad else f"{game.lineup}/group"


def bot_subject(game: Game, live: LiveBot) -> str:
    return f"{'squads' if live.squad else game.lineup}/bot/{_key(live.name)}"


def subjects_with(game: Game, bots: Iterable[LiveBot]) -> list[str]:
    """The curves that these bots count in."""
    pairs = ((bot_subject(game, live), group_subject(game, live.squad)) for live in bots)
    return sorted({subject for pair in pairs for subject in pair})


def groups(game: Game) -> list[Group]:
    def fliers(bots: list[LiveBot]) -> list[Flier]:
        return [
            Flier(
                bot_subject(game, live),
                live.name,
                dict(live.bot.match_ups),
                float(live.bot.practised) / SHIP_SECONDS_PER_ARENA_HOUR,
            )
            for live in bots
        ]

    shared = Group(group_subject(game, None), "The shared bots", fliers(game.bots))
    return [shared] + [
        Group(group_subject(game, s), s.name, fliers(s.bots), s.owner.name, s.record.colour)
        for s in game.squads
    ]


def strengths(game: Game) -> dict[str, float]:
    """Of every subject that has one."""
    found = ((one.subject, one.strength) for one in subjects_of(groups(game)))
    return {subject: strength for subject, strength in found if strength}
