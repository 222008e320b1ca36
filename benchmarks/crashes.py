"""Kill a server at random moments, and check what each restart has kept.

python -m benchmarks.crashes --kills 100
"""

import argparse
import json
import random
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from neatrumble_server.bots.stored import digest_of
from neatrumble_server.library.library import Library
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from tests.support.servers import SERVER, Server, ask

SETTINGS = "[practice]\nshare = 0.1\nworkers = 1\nlesson_arena_hours = 0.25\nladder = false\n"


def _keep_saving(link, confirmed):
    with suppress(UserError):
        while True:
            confirmed.append(ask(link, requests.Save("crash test")))


def _kill_while_starting(server, seconds):
    place = ["--host", "127.0.0.1", "--port", "0", "--no-discovery"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*SERVER, "run", *place, *server.options], **quiet)
    time.sleep(seconds)
    for victim in (*process.children(), process):
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    process.wait()


def crash_test(folder, kills, *, bots=10, seed=0, db=None, settings=SETTINGS, longest=70.0):
    """Half of the kills fall among saves, a tenth in a start, and a tenth after a long run."""
    luck, confirmed, losses, in_saves = random.Random(seed), [], [], 0
    with Server(
        folder, "--bots", str(bots), "--seed", str(seed), db=db, settings=settings
    ) as server:
        starting = 3.0
        for kill in range(kills):
            if kill % 10 == 9:
                server.stop()
                _kill_while_starting(server, luck.uniform(0.3, 1) * starting)
                server.start()
                continue
            link, seen = server.admin(), []
            ask(link, requests.SetPace(16))
            saver = threading.Thread(target=_keep_saving, args=(server.admin(), confirmed))
            end = time.time() + luck.uniform(0, longest if kill % 10 == 5 else min(longest, 2.5))
            if kill % 2 == 0:
                saver.start()
            while not (seen and confirmed) or time.time() < end:
                births = sum(bot.births for bot in ask(link, requests.GetStatus()).bots)
                seen.append((time.time(), births))
                time.sleep(min(0.25, max(end - time.time(), 0)))
            in_saves += saver.is_alive()
            server.kill()
            killed = time.time()
            server.dismiss()
            server.start()
            starting = time.time() - killed
            resumed = ask(server.admin(), requests.Browse(autosaves=True)).saves[0]
            story = [
                e for e in ask(server.admin(), requests.ReadLog()).entries if e.action == "start"
            ]
            assert "resumed" in story[-1].text and len(resumed.bots) == bots
            kept = sum(bot.births for bot in resumed.bots)
            losses.append(killed - min((when for when, n in seen if n > kept), default=killed))
        assert "Traceback" not in server.log, server.log
    with Library(server.db) as library:
        lost = [
            save.ref for save in confirmed if digest_of(library.load(save.ref).bots) != save.digest
        ]
    return {
        "kills": kills,
        "during_a_save": in_saves,
        "confirmed_saves": len(confirmed),
        "lost_saves": lost,
        "most_seconds_of_evolution_lost": round(max(losses), 1),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--db", help="an empty database; by default a new SQLite file")
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(crash_test(Path(scratch), **vars(parser.parse_args())), indent=2))
