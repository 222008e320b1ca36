"""The parts of a running server that requests act on, and the way to tell everybody."""

import asyncio
import time
from dataclasses import dataclass, field

from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_shared.wire.codec import encode
from neatrumble_shared.wire.messages import Notice, ServerMessage
from neatrumble_shared.wire.results import Done, Entry


@dataclass
class Hall:
    settings: Settings
    game: Game
    lobby: Lobby
    steering: Steering
    store: ServerStore
    library: LibraryClient
    idle: IdleTime
    metrics: Metrics
    addresses: list[str] = field(default_factory=list)
    trouble: str | None = None  # why saving fails
    stopping: bool = False
    practising: list[LiveBot] = field(default_factory=list)
    # Held while the line-up is saved or changed, so that a save never sees half a load.
    lineup_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    roster_changed: bool = False
    sliders_changed: bool = False
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def broadcast(self, message: ServerMessage) -> None:
        data = encode(message)
        for participant in self.lobby.people:
            if participant.link:
                participant.link.send_bytes(data)

    def announce(self, who: str, action: str, text: str, *, logged: bool = True) -> Done:
        """Tell everybody, and return the reply for whoever did it."""
        entry = Entry(time.time(), who, action, text)
        if logged:
            self.log_moves(everything=True)
            self.store.add_to_log(entry)
        self.broadcast(Notice(entry))
        return Done(text)

    def log_moves(self, *, everything: bool = False) -> None:
        """Log the moves of sliders that have come to rest."""
        for move in self.steering.finished(everything=everything):
            entry = Entry(time.time(), move.name, "steer", f"set {move.text}")
            self.store.add_to_log(entry)
            self.broadcast(Notice(entry))
            for live in move.bots:
                live.history.mark(self.seconds - (time.monotonic() - move.time), move.what)
            self.keep_setup()

    def keep_setup(self) -> None:
        self.store.keep("setup", self.game.mode, self.game.written_setup())

    def game_changed(self) -> None:
        self.roster_changed = self.sliders_changed = True
        self.keep_setup()

    def see_off(self, participant: Participant, how: str | None = "left") -> None:
        self.lobby.remove(participant)
        if participant.console:
            return
        self.roster_changed = True
        if how:
            self.announce(participant.name, "join", how)
        if not self.lobby.people:
            self.game.speed = 1  # or a pause would outlast everybody who knew of it
