"""Compile every kernel that a live game calls, before anybody is kept waiting by one."""

from neatrumble_server.arena.seating import set_controls
from neatrumble_server.arena.spawning import populate
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_shared.controls import Controls
from neatrumble_shared.map_files import load_map
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import Scenario


def warm_up() -> None:
    match = Match(4, 0, Scenario(map=load_map("citadel")))
    populate(match.arena)
    match.add_person()
    match.step(1)
    set_controls(match.arena, 0, Controls(move_x=1.0))  # an idle ship is not recorded
    match.step(8)
    match.remove(0)
    seats = [match.add_bot(blank_bot(name, *preset, seed=0)) for name, preset in PRESETS.items()]
    match.step(60 * TICK_RATE)
    for seat in seats:
        bot = match.bots[seat]
        for _ in range(8):
            bot.give_birth()
        hand_over(bot)
        bot.give_birth()
        match.replace_bot(seat, bot)
    match.steer({"speed": 1.0})
    match.step(8)
