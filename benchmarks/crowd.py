"""64 ships and 64 spectators, with practice and autosave on.

    python -m benchmarks.crowd --seconds 120 [--map NAME] [--spectators 64]

The ships are 32 bots, 30 firing clients, one that stalls and one that floods. Half the spectators
follow a ship. The clients run on the same computer. A thread that only sleeps until each
tick is due shows how late the computer itself makes things.
"""

import argparse
import asyncio
import json
import math
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from neatrumble_shared.wire import requests
from neatrumble_shared.wire.codec import decode_server, encode
from neatrumble_shared.wire.messages import Ask, Goodbye, Input, Ping
from tests.support.servers import NO_PAUSES, Server, any_certificate, hello


async def _join(server, name, role="player", **options):
    options |= {"ssl": any_certificate(), "proxy": None, "ping_interval": None}
    link = await connect(f"wss://{server.address}", **options)
    await link.send(encode(hello(name, role=role, token=name.ljust(16), visit=name.ljust(16))))
    return link


async def _count(link, received, index):
    async for data in link:
        received[index] += len(data) + 4 + 22  # with the frame's header and the TLS record's


async def _fly(links):
    """Everybody circles, fires and lays mines."""
    start = time.perf_counter()
    for tick in range(1, 2**62):
        await asyncio.sleep(start + tick / 60 - time.perf_counter())
        for index, link in enumerate(links):
            move, aim = tick / 90 + index, tick / 25 + 2 * index
            sticks = (math.cos(move), math.sin(move), math.cos(aim), math.sin(aim))
            await link.send(encode(Input(tick, sticks, True)))


async def _ping(links):
    while True:
        for link in links:
            await link.send(encode(Ping(1)))
        await asyncio.sleep(1)


async def _stall(server):
    """Sends, but reads nothing. It comes back whenever it has been dropped."""
    while True:
        small = socket.socket()
        small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        small.connect(("127.0.0.1", server.port))
        link = await _join(server, "Staller", sock=small)
        link.transport.pause_reading()
        try:
            for tick in range(1, 30):
                await link.send(encode(Input(tick, (0, 0, 1, 0))))
                await asyncio.sleep(0.5)
        finally:
            link.transport.abort()


async def _flood(server, told):
    data = encode(Input(1, (0, 0, 1, 0)))
    while True:
        link = await _join(server, "Flooder")
        reader = asyncio.create_task(_await_goodbye(link, told))
        try:
            with suppress(TimeoutError, ConnectionClosed):
                async with asyncio.timeout(2):
                    while not reader.done():
                        for _ in range(100):
                            await link.send(data)
                        await asyncio.sleep(0)
            await reader
        finally:
            reader.cancel()
            link.transport.abort()
        await asyncio.sleep(0.5)


async def _await_goodbye(link, told):
    with suppress(ConnectionClosed):
        async for data in link:
            if isinstance(message := decode_server(data), Goodbye):
                told.append(message.cause)
                return


def sleep_through(seconds):
    start, delays = time.perf_counter(), []
    for tick in range(1, round(seconds * 60)):
        time.sleep(max(start + tick / 60 - time.perf_counter(), 0))
        delays.append(time.perf_counter() - start - tick / 60)
    return float(np.mean(np.array(delays) <= 0.008))


def ticks_within(grown):
    """From how the server's metrics have grown."""
    ticks = grown["tick_delay_seconds_count"]
    return {
        f"{ms} ms": round(grown[f"tick_delay_seconds_bucket:{ms / 1000}"] / ticks, 4)
        for ms in (2, 4, 6, 8, 16)
    }


async def _drive(server, clients, spectators, seconds, settle):
    links, received, told = [], [0] * (clients + spectators), []
    # The first to come must listen and be heard while the others join, or they are dropped.
    tasks = [asyncio.create_task(_ping(links))]
    for index, role in enumerate(["player"] * clients + ["spectator"] * spectators):
        links.append(await _join(server, f"{role} {index}", role))
        tasks.append(asyncio.create_task(_count(links[-1], received, index)))
    await links[0].send(encode(Ask(1, requests.Inspect("Vega"))))
    await links[clients - 1].send(encode(Ask(1, requests.Look(whole=True))))
    for index, link in enumerate(links[clients::2]):
        await link.send(encode(Ask(1, requests.Look(follow=index))))
    tasks.append(asyncio.create_task(_fly(links[:clients])))
    await asyncio.sleep(settle)
    tasks += [asyncio.create_task(job) for job in (_stall(server), _flood(server, told))]
    before, began = await asyncio.to_thread(server.metrics), time.perf_counter()
    received[:] = [0] * len(links)
    idle_share = await asyncio.to_thread(sleep_through, seconds)
    after, took = await asyncio.to_thread(server.metrics), time.perf_counter() - began
    assert not any(task.done() for task in tasks), "a well-behaved client was dropped"
    for task in tasks:
        task.cancel()
    for link in links:
        link.transport.abort()
    grown = {name: value - before.get(name, 0) for name, value in after.items()}
    ticks = grown["tick_delay_seconds_count"]
    return {
        "ticks_a_second": round(ticks / took, 2),
        "ticks_finished_within": ticks_within(grown),
        "idle_sleeper_within_8_ms": round(idle_share, 4),
        "most_kB_a_second_to_a_client": round(max(received) / took / 1000, 1),
        "server_cpu_share": round(grown["process_cpu_seconds_total"] / took, 2),
        "autosaves": grown["autosaves_total"],
        "lessons": grown["lessons_total"],
        "stallers_dropped": grown.get("drops_total:slow", 0),
        "flooders_told_why": told.count("flood"),
    }


def crowd(
    folder,
    seconds,
    *,
    clients=30,
    spectators=64,
    bots=32,
    map="open",
    settings=NO_PAUSES,
    settle=5.0,
):
    """By default there are no pauses between rounds, in which the arena would cost nothing."""
    with Server(folder, "--bots", str(bots), "--map", map, settings=settings) as server:
        outcome = asyncio.run(_drive(server, clients, spectators, seconds, settle))
        assert "Traceback" not in server.log, server.log
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--map", default="open")
    parser.add_argument("--spectators", type=int, default=64)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(crowd(Path(scratch), **vars(options)), indent=2))
