"""Moving the shared sliders, remembering who moved them or loaded bots, and taking it back."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.records import BotMetadata
from neatrumble_shared.errors import UserError

# A drag arrives as many small moves. Those that follow each other this closely count as one.
_DRAG_SECONDS = 0.5
_UNDOABLE = 100

Before = dict[str, tuple[float, str | None]]  # by term: the value and who had set it


@dataclass(eq=False)
class Move:
    person: str  # an id
    name: str
    target: LiveBot | None  # None for the shared sliders
    changes: dict[str, float]
    label: str | None  # a preset's name
    shared: Before
    bots: dict[LiveBot, Before]
    time: float

    @property
    def what(self) -> str:
        return describe_move(self.changes, self.label)

    @property
    def text(self) -> str:
        return f"{self.what} for {self.target.name}" if self.target else self.what


@dataclass(eq=False)
class Replacement:
    """A load, as undoing it needs to know it."""

    name: str  # of whoever loaded
    loaded: str
    autosave: str  # which holds the bots that left
    left: dict[str, BotMetadata]
    came: list[str]
    movers: dict[str, str] | None  # of the shared sliders, if the load set those


def describe_move(changes: Mapping[str, float], label: str | None) -> str:
    moved = ", ".join(f"{term} to {value:+.2f}" for term, value in changes.items())
    return f"the sliders to {label}" if label else moved


def _before(
    values: Mapping[str, float], movers: Mapping[str, str], terms: Mapping[str, float]
) -> Before:
    return {term: (values[term], movers.get(term)) for term in terms}


def _restore_movers(movers: dict[str, str], before: Before) -> dict[str, float]:
    for term, (_, mover) in before.items():
        movers.pop(term, None)
        if mover is not None:
            movers[term] = mover
    return {term: value for term, (value, _) in before.items()}


class Steering:
    def __init__(self, game: Game, clock: Clock) -> None:
        self._game, self._clock = game, clock
        self.moves: deque[Move | Replacement] = deque(maxlen=_UNDOABLE)
        self._unlogged: list[Move] = []

    def steer(
        self,
        person: str,
        name: str,
        changes: dict[str, float],
        target: LiveBot | None,
        label: str | None = None,
    ) -> Move:
        game = self._game
        bots = [target] if target else game.bots
        move = self._drag(person, changes, target, label)
        if move is None:
            shared = {} if target else _before(game.rewards, game.setup.movers, changes)
            before = {r: _before(r.bot.rewards, r.meta.movers, changes) for r in bots}
            move = Move(person, name, target, changes, label, shared, before, 0.0)
            self.moves.append(move)
            self._unlogged.append(move)
        move.changes, move.time = changes, self._clock.monotonic()
        if not target:
            game.rewards |= changes
            game.setup.movers |= dict.fromkeys(changes, name)
        for live in bots:
            movers = dict.fromkeys(changes, (0.0, name if target else None))
            _restore_movers(live.meta.movers, movers)
            self.apply(live, changes)
        return move

    def last_undoable(self) -> Move | Replacement:
        if not self.moves:
            raise UserError("there is no load or move of the sliders to undo")
        return self.moves[-1]

    def undo(self, move: Move) -> None:
        game = self._game
        self.moves.remove(move)
        game.rewards |= _restore_movers(game.setup.movers, move.shared)
        for live in [move.target] if move.target else game.bots:
            joined_since: Before = {term: (game.rewards[term], None) for term in move.changes}
            before = move.bots.get(live, joined_since)
            self.apply(live, _restore_movers(live.meta.movers, before))

    def apply(self, live: LiveBot, changes: Mapping[str, float]) -> None:
        if any(live.bot.rewards[term] != value for term, value in changes.items()):
            payments = live.bot.payments
            self._game.match.steer(changes, [live.seat])
            live.steered |= live.bot.payments != payments

    def finished(self, *, everything: bool = False) -> list[Move]:
        """The moves that are ready for the log. Each is returned once."""
        limit = self._clock.monotonic() - _DRAG_SECONDS
        ready = [move for move in self._unlogged if everything or move.time < limit]
        self._unlogged = [move for move in self._unlogged if move not in ready]
        return ready

    def forget(self, live: LiveBot) -> None:
        """A bot has left the game or joined a squad, and the moves must not keep it in memory."""
        for move in list(self.moves):
            if isinstance(move, Move):
                move.bots.pop(live, None)
                if move.target is live:
                    self.moves.remove(move)

    def forget_slider_moves(self) -> None:
        """A load has set every slider anew."""
        self.moves = deque((m for m in self.moves if isinstance(m, Replacement)), _UNDOABLE)

    def _drag(
        self, person: str, changes: dict[str, float], target: LiveBot | None, label: str | None
    ) -> Move | None:
        """The move that this one carries on, unless another has touched its sliders since."""
        for move in reversed(self._unlogged):
            if move.changes.keys() & changes.keys():
                same = (move.person, move.target, move.label) == (person, target, label)
                return move if same and move.changes.keys() == changes.keys() else None
        return None
