"""Moving a group's sliders, remembering who moved them, and taking it back."""

from collections.abc import Iterable, Mapping

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group, LiveBot
from neatrumble_server.host.game.undo import Before, Move
from neatrumble_server.host.records import Author

# A drag arrives as many small moves. Those that follow each other this closely count as one.
_DRAG_SECONDS = 0.5


def _before(values: Mapping[str, float], movers: Mapping[str, str], terms: Iterable[str]) -> Before:
    return {term: (values[term], movers.get(term)) for term in terms}


def _values(settings: Before) -> dict[str, float]:
    return {term: value for term, (value, _) in settings.items()}


def _with_movers(movers: Mapping[str, str], settings: Before) -> dict[str, str]:
    merged = {**movers, **{term: mover for term, (_, mover) in settings.items()}}
    return {term: mover for term, mover in merged.items() if mover is not None}


class Steering:
    def __init__(self, game: Game, clock: Clock) -> None:
        self._game, self._clock = game, clock
        self._unlogged: dict[Move, Group] = {}

    def steer(
        self,
        group: Group,
        target: LiveBot | None,
        author: Author,
        changes: dict[str, float],
        label: str | None = None,
        mover: str = "",
    ) -> Move:
        """A shared bot may have sliders of its own. A squad's bot stands for its squad."""
        name = target.name if target and not group.owner else None
        move = Move(author.id, author.name, name, changes, label, {}, {}, 0.0, mover or author.name)
        if not mover and (dragged := self._drag(group, move)):
            move = dragged
        else:
            move.group = {} if name else _before(group.rewards, group.record.movers, changes)
            for live in group.touched_by(move):
                move.bots[live.name] = _before(live.bot.rewards, live.meta.movers, changes)
            group.push(move)
            if not mover:
                self._unlogged[move] = group
        move.changes, move.time = changes, self._clock.monotonic()
        signed: Before = {term: (value, move.mover) for term, value in changes.items()}
        if target and name:
            self._set_bot(target, signed)
        else:
            self._set_group(group, signed, {})
        return move

    def lean(self, live: LiveBot, author: Author, dial: str, by: float, mover: str) -> Move:
        value = round(min(max(live.bot.rewards[dial] + by, -1.0), 1.0), 2)
        return self.steer(live.group, live, author, {dial: value}, None, mover)

    def retract(self, group: Group, move: Move) -> None:
        """Undo a move out of turn, unless somebody has moved its sliders since."""
        later = list(group.steps)[group.steps.index(move) + 1 :]
        moves = [
            one for one in later if isinstance(one, Move) and one.target in (None, move.target)
        ]
        if all(one.changes.keys().isdisjoint(move.changes) for one in moves):
            self.undo(group, move)

    def undo(self, group: Group, move: Move) -> None:
        group.steps.remove(move)
        if move.target:
            for live in group.touched_by(move):
                self._set_bot(live, move.bots[live.name])
        else:
            self._set_group(group, move.group, move.bots)

    def finished(self, *, everything: bool = False) -> list[tuple[Group, Move]]:
        """The moves that are ready for the log. Each is returned once."""
        limit = self._clock.monotonic() - _DRAG_SECONDS
        ready = [move for move in self._unlogged if everything or move.time < limit]
        return [(self._unlogged.pop(move), move) for move in ready]

    def _set_group(self, group: Group, settings: Before, own: Mapping[str, Before]) -> None:
        record = group.record
        record.rewards = record.rewards | _values(settings)
        record.movers = _with_movers(record.movers, settings)
        following: Before = {term: (value, None) for term, value in _values(settings).items()}
        for live in group.bots:
            self._set_bot(live, own.get(live.name, following))

    def _set_bot(self, live: LiveBot, settings: Before) -> None:
        live.meta.movers, changes = _with_movers(live.meta.movers, settings), _values(settings)
        if any(live.bot.rewards[term] != value for term, value in changes.items()):
            self._game.match.steer(changes, [live.seat])
            live.steered = True
        live.sign()

    def _drag(self, group: Group, new: Move) -> Move | None:
        """The move that this one carries on, unless another has touched its sliders since."""
        for move, moved in reversed(self._unlogged.items()):
            if moved is group and move.changes.keys() & new.changes.keys():
                same = (move.person, move.target, move.label) == (new.person, new.target, new.label)
                return move if same and move.changes.keys() == new.changes.keys() else None
        return None
