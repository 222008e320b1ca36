"""How a save does as a team on each shipped map: against scripts, beside walls, and on the hill."""

import argparse

from neatrumble_server import api
from neatrumble_shared.map_files import shipped_maps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", default="starter")
    parser.add_argument("--minutes", type=float, default=30, help="of each duel")
    parser.add_argument("--seed", type=int, default=31)
    parser.add_argument("--db")
    options = parser.parse_args()
    save = api.load(options.save, db=options.db)
    print(
        "| Map | `ace` | `hunter` | Stuck | Hill rounds against `hunter` |\n|---|---|---|---|---|"
    )
    for name in shipped_maps():
        ace, hunter, hill = (
            api.duel(save, pilot, minutes=options.minutes, seed=options.seed, mode=mode, map=name)
            for pilot, mode in (("ace", "teams"), ("hunter", "teams"), ("hunter", "hill"))
        )
        stuck = max(duel.a_stuck for duel in (ace, hunter, hill))
        cells = f"{ace.ratio:.0f} | {hunter.ratio:.0f} | {stuck:.1%}"
        print(f"| `{name}` | {cells} | {hill.a_rounds} to {hill.b_rounds} |", flush=True)


if __name__ == "__main__":
    main()
