"""Telling everybody what has changed, and entering it in the log."""

from collections.abc import Sequence
from dataclasses import dataclass

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group, LiveBot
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

    def announce(self, who: str, action: str, text: str, *, logged: bool = True) -> Done:
        """Tell everybody, and return the reply for whoever did it."""
        entry = Entry(self._clock.wall(), who, action, text)
        if logged:
            self.log_moves(everything=True)
            self._store.add_to_log(entry)
        self.broadcast(Notice(entry))
        return Done(text)

    def tell(self, group: Group, who: str, action: str, text: str, *, logged: bool = True) -> Done:
        """What is done to the shared bots is announced. Of a squad, only its trainers hear."""
        if not group.owner:
            return self.announce(who, action, text, logged=logged)
        for user in self._lobby.people:
            if user.link and group.trains(user.id):
                user.link.send(Notice(Entry(self._clock.wall(), who, action, text)))
        return Done(text)

    def presence(self, user: Participant, text: str | None, *, logged: bool = True) -> None:
        """Somebody has come or gone. A terminal does so unseen."""
        if not user.console:
            self.roster_changed = True
            if text:
                self.announce(user.name, "join", text, logged=logged)

    def log_moves(self, *, everything: bool = False) -> None:
        """Log the moves of sliders that have come to rest."""
        for group, move in self._steering.finished(everything=everything):
            text = f"set {move.text}"
            self.mark(move.name, text, group.touched_by(move), private=True, when=move.time)
            if not group.owner:
                entry = Entry(self._clock.wall(), move.name, "steer", text)
                self._store.add_to_log(entry)
                self.broadcast(Notice(entry))

    def mark(
        self,
        who: str,
        text: str,
        bots: Sequence[LiveBot],
        *,
        private: bool = False,
        when: float | None = None,
        left: Group | None = None,
    ) -> None:
        """Mark some bots' curves. The page shows the stored ones, so not what is `private`."""
        for live in bots:
            live.history.mark(when or self._clock.monotonic(), text.removeprefix("set "))
        if private and any(live.squad for live in bots):
            text = "trained it, in private"
        self._store.history.mark(who, text, subjects_with(bots, left))

    def game_changed(self) -> None:
        self.roster_changed = self.sliders_changed = self.squads_changed = True

    def group_changed(self, group: Group) -> None:
        """Of a squad, only its trainers hear."""
        if group.owner:
            self.squads_changed = True
        else:
            self.sliders_changed = True
