"""How strong the ten bots of a real server get when it is left alone, with the default settings.

    python -m benchmarks.live_learning --from blank --minutes 30
    python -m benchmarks.live_learning --from old --minutes 10

`old` is the `starter` of version 0.1.0.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.learning import MINUTES, OLD_STARTER
from neatrumble_server.library.library import Library
from neatrumble_server.training.duels import duel
from neatrumble_shared.rules import SCRIPTED_PILOTS, SHIP_SECONDS_PER_ARENA_HOUR
from neatrumble_shared.wire.requests import Save
from tests.support.servers import Server, ask


def left_alone(source, minutes, seed, settings):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), "--from", source, "--seed", str(seed), settings=settings)
        with Library(server.db) as library:
            library.import_(OLD_STARTER.read_bytes(), name="old")
            with server:
                time.sleep(60 * minutes)
                saved = ask(server.admin(), Save("end"))
            return library.load(saved.ref).bots


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--from", dest="source", default="blank")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--against", nargs="+", default=SCRIPTED_PILOTS)
    parser.add_argument("--busy", action="store_true", help="do not yield to other programs")
    options = parser.parse_args()
    settings = "[practice]\nniceness = 0\n" if options.busy else ""
    bots = left_alone(options.source, options.minutes, options.seed, settings)
    hours = median(bot.refined_hours for bot in bots)
    total = median(bot.practised for bot in bots) / SHIP_SECONDS_PER_ARENA_HOUR
    print(f"the median bot has {total:.0f} arena-hours, {hours:.0f} of them refinement")
    for pilot in options.against:
        duels = [duel([bot.champion], [pilot], MINUTES, options.seed) for bot in bots]
        ratios = sorted(d.ratio if d.engaged else min(d.ratio, 1.0) for d in duels)
        print(f"{pilot}: {median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})", flush=True)


if __name__ == "__main__":
    main()
