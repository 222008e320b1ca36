"""Rates: how often somebody may do a thing, and how often they may guess a code."""

import asyncio
from collections.abc import Callable
from functools import lru_cache

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.settings import Quotas
from neatrumble_shared.errors import UserError

_REMEMBERED = 4096
# A new token costs nothing, so an address has a quota too: that of a roomful of people.
_PEOPLE_AN_ADDRESS = 10


class TokenBucket:
    """It starts full."""

    def __init__(self, clock: Clock, per_second: float, burst: float) -> None:
        self._clock, self._rate, self._burst = clock, per_second, burst
        self._left, self._time = burst, self._clock.monotonic()

    def take(self) -> bool:
        now = self._clock.monotonic()
        self._left = min(self._left + (now - self._time) * self._rate, self._burst)
        self._time = now
        if self._left < 1:
            return False
        self._left -= 1
        return True

    def give_back(self) -> None:
        self._left += 1


def token_buckets(clock: Clock, per_second: float, burst: float) -> Callable[[str], TokenBucket]:
    """One for each of many keys. The longest unused are forgotten."""
    return lru_cache(_REMEMBERED)(lambda key: TokenBucket(clock, per_second, burst))


class HourlyLimits:
    def __init__(self, clock: Clock, quotas: Quotas) -> None:
        self._hourly = {
            "saves": quotas.saves_per_hour,
            "loads": quotas.loads_per_hour,
            "replays": quotas.replays_per_hour,
        }
        self._by_person, self._by_address = (
            {kind: token_buckets(clock, n * k / 3600, n * k) for kind, n in self._hourly.items()}
            for k in (1, _PEOPLE_AN_ADDRESS)
        )

    def spend(self, kind: str, person: str, address: str) -> None:
        if not (self._by_person[kind](person).take() and self._by_address[kind](address).take()):
            raise UserError(
                f"you have used your {self._hourly[kind]} {kind} an hour; wait a little"
            )


class LoginThrottle:
    """After a wrong code, the next one from that address waits, whether it is right or not.

    Guessing in parallel, or hanging up on a slow answer, therefore gains nothing.
    """

    FIRST_WAIT, LONGEST_WAIT, FORGIVEN_AFTER = 0.25, 4.0, 600.0

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waits: dict[str, tuple[float, float]] = {}  # by address: since when, how long

    async def wait_turn(self, address: str) -> bool:
        """Judge the guess at once after this. False means that too many are waiting."""
        give_up = self._clock.monotonic() + 1.5 * self.LONGEST_WAIT
        while (turn := sum(self._waits.get(address, ()))) > self._clock.monotonic():
            if turn > give_up:
                return False
            await asyncio.sleep(turn - self._clock.monotonic())
        return True

    def wrong(self, address: str) -> None:
        now = self._clock.monotonic()
        since, wait = self._waits.pop(address, (now, 0.0))
        wait = 0.0 if now - since > self.FORGIVEN_AFTER else wait
        self._waits[address] = now, min(max(2 * wait, self.FIRST_WAIT), self.LONGEST_WAIT)
        if len(self._waits) > _REMEMBERED:
            del self._waits[next(iter(self._waits))]
