"""Bots practise the mode and the map that they are playing."""

import pytest

from neatrumble_server.arena.tally import GUARD, HILL
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.growth import make_ready, with_actors
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.modes.headless import headless_mode, scenario_on
from neatrumble_server.training.environments import (
    PLAIN,
    draw_environment,
    environment_of,
    senses_for,
)
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.layouts import RICH_SENSORS
from neatrumble_shared.map_files import load_map
from neatrumble_shared.sensors import HILL_SENSORS, RANGE_SENSORS
from tests.support.bots import skilled_bot, small_bot


def live(bot, mode, map, **loadout):
    match = Match(16, 1, scenario_on(headless_mode(mode), load_map(map)))
    return environment_of(match, match.add_bot(bot, **loadout))


def test_the_open_free_for_all_asks_for_no_more_senses():
    bot = small_bot()
    assert live(bot, "free", "open") == PLAIN and senses_for([PLAIN]) == ()


def test_a_lesson_is_flown_on_the_live_hill_with_the_senses_that_it_takes():
    bot = small_bot()
    bot.steer({"guard": 0.3})
    assignment = assign(bot, arena_hours=0.4, environment=live(bot, "hill", "canyon", team=2))
    absorb(bot, assignment, practise(assignment))
    sensed = {*bot.recipe.layout.modules[0].sensors}
    assert {*RANGE_SENSORS, *HILL_SENSORS, "ally1.near"} <= sensed
    assert bot.best_entry().tally[[HILL, GUARD]].min() > 0


def test_practice_takes_both_ends_of_the_map_and_keeps_some_open_arenas():
    bot = small_bot()
    drawn = [
        draw_environment(bot, [live(bot, "teams", "canyon", team=1)], tactics=False)
        for _ in range(30)
    ]
    assert {own.get("team") for _, (own, _) in drawn} == {None, 1, 2}


def test_a_refined_bot_that_gains_senses_fights_as_before():
    bot = skilled_bot()
    bot.set_skills(with_actors(bot))
    before = bot.champion
    make_ready(bot, (*RANGE_SENSORS, *HILL_SENSORS))
    [actor], [critic] = bot.skills.actors, bot.skills.critics
    assert actor.inputs == critic.inputs == bot.champion.genomes[0].inputs
    assert {*RANGE_SENSORS} < {*actor.inputs}
    old, new = (fly(Rollout([brain, "ace"] * 2, 4, 1)) for brain in (before, bot.champion))
    assert new.tallies == pytest.approx(old.tallies, abs=1e-4)


def test_the_papers_bots_and_designed_ones_keep_their_senses():
    modules = [{"name": "pilot", "controls": ["move"], "sensors": RICH_SENSORS[:5]}]
    for bot in (blank_bot("Vega", *PRESETS["paper"], 1), small_bot(layout={"modules": modules})):
        make_ready(bot, RANGE_SENSORS)
        assert not {*RANGE_SENSORS} & {*bot.recipe.layout.modules[0].sensors}
