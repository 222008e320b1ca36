"""While you were away: what became of the bots, who changed them, and what else happened."""

from collections.abc import Iterable, Mapping

from neatrumble_server.host.game import subjects
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.page.scene import Group
from neatrumble_server.page.words import counted
from neatrumble_shared.wire.results import Entry

_LINES = 3
_ROUTINE = ("join", "start", "stop", "resume", "admin", "hero")
_TRAINING = ("steer", "undo", "load", "rollback", "teach", "advice", "praise", "vote")
_NOTABLE = 1.1  # strength wanders by nearly so much from one lesson to the next
_NAMED = 3


def missed(game: Game, store: ServerStore, person: str) -> list[Entry]:
    if (known := store.known(person)) is None:
        return []
    shared, *squads = subjects.groups(game)
    own = [group for group, squad in zip(squads, game.squads, strict=True) if squad.trains(person)]
    groups = [] if known.strengths is None else [shared, *own]
    entries = [entry for entry in store.log if entry.time > known.seen]
    return story(groups, known.strengths or {}, entries, known.seen)


def story(
    groups: list[Group], strengths: Mapping[str, float], entries: Iterable[Entry], left: float
) -> list[Entry]:
    """`groups` are those that somebody trains, and `strengths` as they were when they `left`."""
    changes = [text for group in groups if (text := _change(group, strengths))]
    lines = (
        [Entry(left, "the strength", "strength", "; ".join(changes[:_NAMED]))] if changes else []
    )
    news = [entry for entry in entries if entry.action not in _ROUTINE]
    if len(lines) + len(news) <= _LINES:
        return lines + news
    training = [entry for entry in news if entry.action in _TRAINING]
    others = [entry for entry in news if entry.action not in _TRAINING]
    kinds = ((training, "more change"), (others, "other event"))
    return lines + [_summary(kind, noun) for kind, noun in kinds if kind]


def _change(group: Group, before: Mapping[str, float]) -> str | None:
    """Of the group as a whole, and of the bot in it that changed most."""
    moves = [
        (max(now / was, was / now), f"{bot.name} {_went(was, now)}")
        for bot in group.bots
        if (now := bot.strength) and (was := before.get(bot.subject))
    ]
    factor, most = max(moves, default=(1.0, ""))
    name = group.name if group.owner else "the bots"
    now, was = group.strength, before.get(group.subject)
    if now and not was:
        return f"of {name} came to {_figure(now)}"
    if now and was and max(now / was, was / now) >= _NOTABLE:
        whole = f"of {name} {_went(was, now)}"
        return f"{whole} ({most})" if moves[1:] else whole
    return f"of {most}" if factor >= _NOTABLE else None


def _went(was: float, now: float) -> str:
    return f"went from {_figure(was)} to {_figure(now)}"


def _figure(strength: float) -> str:
    return f"{strength:.2g}" if strength < 0.995 else f"{strength:.1f}"


def _summary(entries: list[Entry], noun: str) -> Entry:
    """The last of them, and a count of the rest."""
    *earlier, last = entries
    text = last.text.partition("; ")[0]
    if earlier:
        names = list(dict.fromkeys(entry.who for entry in reversed(earlier) if entry.who))
        by = ", ".join(names[:_NAMED]) + " and others" * (len(names) > _NAMED)
        text += f", after {counted(len(earlier), noun)}{f' by {by}' if by else ''}"
    return Entry(last.time, last.who, last.action, text)
