"""Telling everybody what has changed, and entering it in the log."""

from collections.abc import Iterable
from dataclasses import dataclass

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.game.subjects import subjects_with
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_shared.wire.codec import encode
from neatrumble_shared.wire.messages import Notice, ServerMessage
from neatrumble_shared.wire.results import Done, Entry


@dataclass
class Announcer:
    _game: Game
    _lobby: Lobby
    _steering: Steering
    _store: ServerStore
    _clock: Clock
    # The ticker sends these, so that many changes cost one message.
    roster_changed: bool = False
    sliders_changed: bool = False
    squads_changed: bool = False

    def broadcast(self, message: ServerMessage) -> None:
        data = encode(message)
        for user in self._lobby.people:
            if user.link:
                user.link.send_bytes(data)

    def announce(
        self, who: str, action: str, text: str, *, logged: bool = True, bots: Iterable[LiveBot] = ()
    ) -> Done:
        """Tell everybody, and return the reply for whoever did it. It changed the `bots`."""
        entry = Entry(self._clock.wall(), who, action, text)
        if logged:
            self.log_moves(everything=True)
            self._store.add_to_log(entry)
            self.mark_history(who, text.partition("; ")[0], bots)
        self.broadcast(Notice(entry))
        return Done(text)

    def presence(self, user: Participant, text: str | None, *, logged: bool = True) -> None:
        """Somebody has come or gone. A terminal does so unseen."""
        if not user.console:
            self.roster_changed = True
            if text:
                self.announce(user.name, "join", text, logged=logged)

    def log_moves(self, *, everything: bool = False) -> None:
        """Log the moves of sliders that have come to rest."""
        for move in self._steering.finished(everything=everything):
            entry = Entry(self._clock.wall(), move.name, "steer", f"set {move.text}")
            self._store.add_to_log(entry)
            self.broadcast(Notice(entry))
            self.mark_curves(move.bots, move.what, move.time)
            self.mark_history(move.name, entry.text, move.bots)
            self.keep_setup()

    def mark_curves(self, bots: Iterable[LiveBot], text: str, when: float | None = None) -> None:
        for live in bots:
            live.history.mark(when or self._clock.monotonic(), text)

    def mark_history(self, who: str, text: str, bots: Iterable[LiveBot]) -> None:
        """Mark the stored curves. The page shows these, so the text must hold nothing private."""
        self._store.history.mark(who, text, subjects_with(self._game, bots))

    def keep_setup(self) -> None:
        self._store.keep("setup", self._game.lineup, self._game.written_setup())

    def game_changed(self) -> None:
        self.roster_changed = self.sliders_changed = True
        self.keep_setup()

    def squad_changed(self) -> None:
        """Only its trainers hear of it."""
        self.squads_changed = True
        self._store.keep("squads", "squads", [s.written_record() for s in self._game.squads])
