"""The subjects of the history's curves: each group, and each ship, whatever it is called."""

from collections.abc import Iterable

from neatrumble_server.bots.description import teaching
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group, LiveBot
from neatrumble_server.page import scene
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR


def _subject(group: Group) -> str:
    return group.record.curve or f"{group.record.id}/group"


def subjects_with(bots: Iterable[LiveBot], left: Group | None) -> list[str]:
    """The curves that these bots count in, and that of a group which bots have `left`."""
    subjects = {one for live in bots for one in (live.meta.curve, _subject(live.group))}
    return sorted(subjects | {_subject(left)} if left else subjects)


def described(group: Group) -> scene.Group:
    fliers = [
        scene.Flier(
            live.meta.curve,
            live.name,
            dict(live.bot.match_ups),
            float(live.bot.practised) / SHIP_SECONDS_PER_ARENA_HOUR,
            [] if group.owner else teaching(live.bot),
        )
        for live in group.bots
    ]
    if group.owner is None:
        return scene.Group(_subject(group), "The shared bots", fliers)
    return scene.Group(_subject(group), group.name, fliers, group.owner.name, group.record.colour)


def groups(game: Game) -> list[scene.Group]:
    return [described(group) for group in game.groups]


def strengths(game: Game) -> dict[str, float]:
    """Of every subject that has one."""
    found = ((one.subject, one.strength) for one in scene.subjects_of(groups(game)))
    return {subject: strength for subject, strength in found if strength}
