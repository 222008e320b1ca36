"""One connection's view of the server, as each desk receives it."""

import asyncio
from dataclasses import dataclass, field
from typing import Literal

from neatrumble_server.host.game.lobby import Participant
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.net.link import Link
from neatrumble_server.host.net.rate_limits import LoginThrottle, TokenBucket, TokenBuckets
from neatrumble_server.host.net.transfer import Transfers
from neatrumble_server.host.settings import Quotas
from neatrumble_server.host.worker.library_service import Author
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.results import Done

# A new token costs nothing, so an address has a quota too: that of a roomful of people.
_PEOPLE_AN_ADDRESS = 10


class Limits:
    """What outlasts a connection."""

    def __init__(self, quotas: Quotas) -> None:
        self.throttle, self.transfers = LoginThrottle(), Transfers()
        self.hourly = {"saves": quotas.saves_per_hour, "loads": quotas.loads_per_hour}
        self.by_person = {kind: TokenBuckets(n / 3600, n) for kind, n in self.hourly.items()}
        self.by_address = {
            kind: TokenBuckets(n * _PEOPLE_AN_ADDRESS / 3600, n * _PEOPLE_AN_ADDRESS)
            for kind, n in self.hourly.items()
        }


@dataclass(eq=False)
class RequestContext:
    hall: Hall
    limits: Limits
    participant: Participant
    link: Link
    messages: TokenBucket = field(default_factory=lambda: TokenBucket(300, 1200))
    requests: TokenBucket = field(default_factory=lambda: TokenBucket(150, 300))
    announcements: TokenBucket = field(default_factory=lambda: TokenBucket(5, 100))
    unanswered: int = 0
    # Slow requests go one at a time, so that one client cannot fill the queues that all share.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def author(self) -> Author:
        return Author(self.participant.name, self.participant.id, self.participant.admin)

    def spend(self, kind: Literal["saves", "loads"]) -> None:
        limits = self.limits
        if self.participant.admin or (
            limits.by_person[kind].take(self.participant.id)
            and limits.by_address[kind].take(self.link.address)
        ):
            return
        raise UserError(f"you have used your {limits.hourly[kind]} {kind} an hour; wait a little")

    def announce(self, action: str, text: str, *, logged: bool = True) -> Done:
        return self.hall.announce(self.participant.name, action, text, logged=logged)

    def require_present(self) -> None:
        if self.participant.console:
            raise UserError("only a player or a spectator can do that")
