"""Kernels check no bounds, so one run compiles them with the checks on and fills every array."""

import os
import subprocess
import sys

CROWDED = """
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PRESETS, Recipe
from neatrumble_server.arena.seating import place_beacon
from tests.support.bots import small_bot

growth = {"mutation": {"add_node": 1, "add_link": 1, "remove_node": 0.3, "rescale": 0.5}}
match = Match(64, seed=1)
match.arena.worlds[0].winning_score = 3
place_beacon(match.arena, (0, 1e9))
match.add_bot(bot_from_file("m", "duellist.toml", Recipe(), {}, 0))
match.add_bot(blank_bot("p", *PRESETS["paper"], 0))
for seat in range(2, 63):
    if seat % 4:
        match.add_pilot(("ace", "miner", "turret")[seat % 3], weapon=seat % 4, team=seat % 17)
    else:
        quick = {"episode_seconds": 1, "birth_seconds": 1, "breeding": growth}
        match.add_bot(small_bot(seat, layout="modular", **quick))
match.add_person()
match.step(60 * 60)
print(min(bot.births for bot in match.bots.values()), match.arena.ships["deaths"].sum())
"""


def test_full_arena_reads_and_writes_nothing_out_of_bounds():
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    result = subprocess.run([sys.executable, "-c", CROWDED], env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    births, deaths = map(int, result.stdout.split())
    assert births > 0 and deaths > 20
