"""Rates: how often somebody may do a thing, and how often they may guess a code."""

import asyncio
import time
from collections.abc import Hashable

_REMEMBERED = 4096


class TokenBucket:
    """A token bucket, which starts full."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._rate, self._burst = per_second, burst
        self._left, self._time = burst, time.monotonic()

    def take(self) -> bool:
        now = time.monotonic()
        self._left = min(self._left + (now - self._time) * self._rate, self._burst)
        self._time = now
        if self._left < 1:
            return False
        self._left -= 1
        return True

    def give_back(self) -> None:
        self._left += 1


class TokenBuckets:
    """One for each of many keys. The longest unused are forgotten."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._terms = per_second, burst
        self._by_key: dict[Hashable, TokenBucket] = {}

    def take(self, key: Hashable) -> bool:
        bucket = self._by_key[key] = self._by_key.pop(key, TokenBucket(*self._terms))
        if len(self._by_key) > _REMEMBERED:
            del self._by_key[next(iter(self._by_key))]
        return bucket.take()


class LoginThrottle:
    """After a wrong code, the next one from that address waits, whether it is right or not.

    Guessing in parallel, or hanging up on a slow answer, therefore gains nothing.
    """

    FIRST_WAIT, LONGEST_WAIT, FORGIVEN_AFTER = 0.25, 4.0, 600.0

    def __init__(self) -> None:
        self._waits: dict[str, tuple[float, float]] = {}  # by address: since when, how long

    async def wait_turn(self, address: str) -> bool:
        """Judge the guess at once after this. False means that too many are waiting."""
        give_up = time.monotonic() + 1.5 * self.LONGEST_WAIT
        while (turn := sum(self._waits.get(address, ()))) > time.monotonic():
            if turn > give_up:
                return False
            await asyncio.sleep(turn - time.monotonic())
        return True

    def wrong(self, address: str) -> None:
        now = time.monotonic()
        since, wait = self._waits.pop(address, (now, 0.0))
        wait = 0.0 if now - since > self.FORGIVEN_AFTER else wait
        self._waits[address] = now, min(max(2 * wait, self.FIRST_WAIT), self.LONGEST_WAIT)
        if len(self._waits) > _REMEMBERED:
            del self._waits[next(iter(self._waits))]
