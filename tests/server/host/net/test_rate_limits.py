import asyncio
import time

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.net.rate_limits import LoginThrottle, token_buckets


def test_each_key_has_its_own_burst():
    buckets = token_buckets(Clock(), 1e-6, 2)
    assert [buckets(key).take() for key in "aaab"] == [True, True, False, True]


async def test_guessing_in_parallel_gains_nothing():
    throttle, made = LoginThrottle(Clock()), []
    throttle.FIRST_WAIT, throttle.LONGEST_WAIT = 0.01, 0.04

    async def guess(address):
        if await throttle.wait_turn(address):
            made.append(time.monotonic())
            throttle.wrong(address)

    await asyncio.gather(*(guess("one address") for _ in range(100)))
    assert len(made) <= 4
    assert await throttle.wait_turn("another")
