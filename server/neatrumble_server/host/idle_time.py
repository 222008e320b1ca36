"""The time between ticks, shared out so that slow work never piles up in front of one."""

import asyncio
from collections import deque


class IdleTime:
    """After each tick, one waiting task may do about a millisecond's work."""

    def __init__(self) -> None:
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._rationed = False

    async def turn(self) -> None:
        if self._rationed:
            self._waiting.append(asyncio.get_running_loop().create_future())
            await self._waiting[-1]

    def grant(self) -> None:
        self._rationed = True
        while self._waiting:
            if not (waiter := self._waiting.popleft()).cancelled():
                waiter.set_result(None)
                return

    def stop_rationing(self) -> None:
        """Ticks have ended, so nobody need wait any more."""
        while self._waiting:
            self.grant()
        self._rationed = False
