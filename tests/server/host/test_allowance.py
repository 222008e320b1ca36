import asyncio
import time

from neatrumble_server.host.allowance import Allowances, Guesses


def test_each_key_has_its_own_burst():
    allowances = Allowances(1e-6, 2)
    assert [allowances.take(key) for key in "aaab"] == [True, True, False, True]


async def test_guessing_in_parallel_gains_nothing():
    guesses, made = Guesses(), []
    guesses.FIRST_WAIT, guesses.LONGEST_WAIT = 0.01, 0.04

    async def guess(address):
        if await guesses.wait_turn(address):
            made.append(time.monotonic())
            guesses.wrong(address)

    await asyncio.gather(*(guess("one address") for _ in range(100)))
    assert len(made) <= 4
    assert await guesses.wait_turn("another")
