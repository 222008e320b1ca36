"""The parts of a running server that requests act on, and the way to tell everybody."""

import asyncio
import time
from dataclasses import dataclass, field

from neatrumble_server.host.clerk import Clerk
from neatrumble_server.host.game import Game, Resident
from neatrumble_server.host.lobby import Lobby, Visitor
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.register import Register
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.slack import Slack
from neatrumble_server.host.steering import Steering
from neatrumble_shared.wire.codec import encode
from neatrumble_shared.wire.messages import Notice, ServerMessage
from neatrumble_shared.wire.results import Done, Entry


@dataclass
class Hall:
    settings: Settings
    game: Game
    lobby: Lobby
    steering: Steering
    register: Register
    clerk: Clerk
    slack: Slack
    metrics: Metrics
    addresses: list[str] = field(default_factory=list)
    trouble: str | None = None  # why saving fails
    stopping: bool = False
    practising: list[Resident] = field(default_factory=list)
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
        for visitor in self.lobby.people:
            if visitor.link:
                visitor.link.send_bytes(data)

    def announce(self, who: str, action: str, text: str, *, logged: bool = True) -> Done:
        """Tell everybody, and return the reply for whoever did it."""
        entry = Entry(time.time(), who, action, text)
        if logged:
            self.log_moves(everything=True)
            self.register.record(entry)
        self.broadcast(Notice(entry))
        return Done(text)

    def log_moves(self, *, everything: bool = False) -> None:
        """Log the moves of sliders that have come to rest."""
        for move in self.steering.finished(everything=everything):
            entry = Entry(time.time(), move.name, "steer", f"set {move.text}")
            self.register.record(entry)
            self.broadcast(Notice(entry))
            for resident in move.bots:
                resident.history.mark(self.seconds - (time.monotonic() - move.time), move.what)
            self.keep_setup()

    def keep_setup(self) -> None:
        self.register.keep("setup", self.game.mode, self.game.written_setup())

    def game_changed(self) -> None:
        self.roster_changed = self.sliders_changed = True
        self.keep_setup()

    def see_off(self, visitor: Visitor, how: str | None = "left") -> None:
        self.lobby.remove(visitor)
        if visitor.console:
            return
        self.roster_changed = True
        if how:
            self.announce(visitor.name, "join", how)
        if not self.lobby.people:
            self.game.speed = 1  # or a pause would outlast everybody who knew of it
