from typing import get_args

from neatrumble_server.host.game.game import Game
from neatrumble_server.host.settings import Settings
from neatrumble_shared.scenarios import MODES, Mode


def test_each_mode_plays_by_its_own_rules_whatever_came_before():
    game, rules = Game(Settings(winning_score=7), 16, seed=0), []
    world = game.match.arena.worlds[0]
    for mode in ("free", "hero", "free"):
        game.set_mode(mode)
        game.restart_round()
        rules.append((world.winning_score, world.limit_ticks, game.loadout().get("team")))
    assert rules == [(7, 0, None), (0, 3600, 2), (7, 0, None)]


def test_every_mode_that_the_wire_takes_is_described():
    assert tuple(MODES) == get_args(Mode)
