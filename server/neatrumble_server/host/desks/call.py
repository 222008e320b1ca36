"""One connection's view of the server, as each desk receives it."""

import asyncio
from dataclasses import dataclass, field
from typing import Literal

from neatrumble_server.host.allowance import Allowance, Allowances, Guesses
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.link import Link
from neatrumble_server.host.lobby import Visitor
from neatrumble_server.host.office import Author
from neatrumble_server.host.settings import Quotas
from neatrumble_server.host.transfer import Transfers
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.results import Done

# A new token costs nothing, so an address has a quota too: that of a roomful of people.
_PEOPLE_AN_ADDRESS = 10


class Limits:
    """What outlasts a connection."""

    def __init__(self, quotas: Quotas) -> None:
        self.guesses, self.transfers = Guesses(), Transfers()
        self.hourly = {"saves": quotas.saves_per_hour, "loads": quotas.loads_per_hour}
        self.by_person = {kind: Allowances(n / 3600, n) for kind, n in self.hourly.items()}
        self.by_address = {
            kind: Allowances(n * _PEOPLE_AN_ADDRESS / 3600, n * _PEOPLE_AN_ADDRESS)
            for kind, n in self.hourly.items()
        }


@dataclass(eq=False)
class Call:
    hall: Hall
    limits: Limits
    visitor: Visitor
    link: Link
    messages: Allowance = field(default_factory=lambda: Allowance(300, 1200))
    requests: Allowance = field(default_factory=lambda: Allowance(150, 300))
    announcements: Allowance = field(default_factory=lambda: Allowance(5, 100))
    unanswered: int = 0
    # Slow requests go one at a time, so that one client cannot fill the queues that all share.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def author(self) -> Author:
        return Author(self.visitor.name, self.visitor.id, self.visitor.admin)

    def spend(self, kind: Literal["saves", "loads"]) -> None:
        limits = self.limits
        if self.visitor.admin or (
            limits.by_person[kind].take(self.visitor.id)
            and limits.by_address[kind].take(self.link.address)
        ):
            return
        raise UserError(f"you have used your {limits.hourly[kind]} {kind} an hour; wait a little")

    def announce(self, action: str, text: str, *, logged: bool = True) -> Done:
        return self.hall.announce(self.visitor.name, action, text, logged=logged)

    def require_present(self) -> None:
        if self.visitor.console:
            raise UserError("only a player or a spectator can do that")
