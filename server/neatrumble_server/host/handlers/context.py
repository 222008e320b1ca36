"""What a handler knows of one connection: who asks, and what they may still spend."""

import asyncio
from dataclasses import dataclass

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.lobby import Participant
from neatrumble_server.host.net.link import Link
from neatrumble_server.host.net.rate_limits import HourlyLimits, TokenBucket
from neatrumble_server.host.records import Author
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.requests import Quota
from neatrumble_shared.wire.results import Done


@dataclass(eq=False)
class RequestContext:
    sender: Participant
    link: Link
    announcer: Announcer
    _limits: HourlyLimits
    _clock: Clock

    def __post_init__(self) -> None:
        self.messages = TokenBucket(self._clock, 300, 1200)
        self.requests = TokenBucket(self._clock, 150, 300)
        self.announcements = TokenBucket(self._clock, 5, 100)
        self.unanswered = 0
        # Slow requests go one at a time, so that one client cannot fill the queues that all share.
        self.turn = asyncio.Lock()

    @property
    def author(self) -> Author:
        return self.sender.author

    def spend(self, kind: Quota) -> None:
        if not self.sender.admin:
            self._limits.spend(kind, self.sender.id, self.link.address)

    def announce(self, action: str, text: str, *, logged: bool = True) -> Done:
        return self.announcer.announce(self.sender.name, action, text, logged=logged)

    def tell(self, group: Group, action: str, text: str, *, logged: bool = True) -> Done:
        return self.announcer.tell(group, self.sender.name, action, text, logged=logged)

    def require_admin(self) -> None:
        if not self.sender.admin:
            raise UserError("only an admin can do that; it needs the admin code")

    def require_present(self) -> None:
        if self.sender.console:
            raise UserError("only a player or a spectator can do that")
