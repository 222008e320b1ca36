"""Whether training grounds delay the main game's ticks, and whether one too many waits.

    python -m benchmarks.grounds [--seconds 60]

A server with the default settings runs by itself, then with four watched grounds at real time, and
then with those fast-forwarded and a fifth in the queue. The watchers are on the same computer. A
thread that only sleeps until each tick is due shows how late the computer itself makes things.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from benchmarks.crowd import sleep_through, ticks_within
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.wire import requests
from tests.support.servers import Server, ask, until

GROUNDS = 4


def _measure(server, links, seconds, pace):
    before, end = server.metrics(), time.monotonic() + seconds
    punctual = []
    while time.monotonic() < end:
        punctual.append(sleep_through(0.5))
        for link in links:
            link.poll()
            if pace:  # passing would end a fast-forward
                ask(link, requests.SetGroundPace(pace))
    grown = {name: value - before.get(name, 0) for name, value in server.metrics().items()}
    return {
        "ticks_finished_within": ticks_within(grown),
        "idle_sleeper_within_8_ms": round(sum(punctual) / len(punctual), 4),
        "skipped_ticks": grown["skipped_ticks_total"],
        "server_cpu_share": round(grown["process_cpu_seconds_total"] / seconds, 2),
    }


def _open_ground(link):
    bot = ask(link, requests.AddBot(preset="default")).text
    ask(link, requests.VisitGround(bot))
    ask(link, requests.SetCourse(shipped_courses()["gauntlet"]))
    ask(link, requests.SetGroundPace("watch"))


def compare(folder, seconds):
    with Server(folder, settings="") as server:
        links = [server.join(f"Trainer {number}") for number in range(GROUNDS + 1)]

        def grounds():
            return ask(links[0], requests.ListGrounds()).grounds

        outcome = {"no grounds": _measure(server, links, seconds, None)}
        for link in links[:GROUNDS]:
            _open_ground(link)
        until(lambda: all(ground.progress.seconds for ground in grounds()), 600)
        outcome["real time"] = _measure(server, links[:GROUNDS], seconds, "watch")
        _open_ground(links[GROUNDS])
        outcome["fast-forward"] = _measure(server, links, seconds, "fast")
        outcome["grounds"] = {ground.status.name: ground.summary for ground in grounds()}
        assert "Traceback" not in server.log, server.log
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(compare(Path(scratch), parser.parse_args().seconds), indent=2))
