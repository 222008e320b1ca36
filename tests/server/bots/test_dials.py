"""The dials, before any practice, as the benchmark measures them."""

import pytest

from benchmarks.sliders import Benchmark, new_game, watch
from benchmarks.sliders import amounts as amounts_shown
from neatrumble_server.bots.fitness import amounts
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.dials import DIAL_NAMES
from tests.support.bots import small_bot, starter


@pytest.mark.parametrize("dial", ["fire", "mine"])
def test_half_a_turn_gives_about_half(dial):
    benchmark = Benchmark(bot := starter(), games=1, lessons=0)
    half, most = (benchmark.amount(dial, position) for position in (0.5, 1))
    usual = bot.usual_amounts[DIAL_NAMES.index(dial)]
    assert half == pytest.approx((usual + 1) / 2, abs=0.08) and most > 0.9


@pytest.mark.parametrize("dial", ["fire", "mine"])
def test_a_blank_bot_obeys_too(dial):
    benchmark = Benchmark(small_bot(), games=1, lessons=0)
    none, half, most = (benchmark.amount(dial, position) for position in (-1, 0.5, 1))
    assert none == 0 and 0.4 < half < most - 0.03 and most > 0.9


@pytest.mark.parametrize(
    ("dial", "position"), [("speed", -0.2), ("speed", 0.5), ("approach", 0.2), ("fire", -0.5)]
)
def test_trained_bots_show_the_amount_that_is_asked(dial, position):
    bot, place = starter(), DIAL_NAMES.index(dial)
    bot.steer({dial: position})
    shown = amounts(fly(Rollout([bot.champion] * 10, 90, 1)).tallies.sum(0))[place]
    asked, usual = bot.goals[place], bot.usual_amounts[place]
    assert abs(shown - asked) < abs(asked - usual) / 2


def test_a_dial_at_its_end_acts_within_three_seconds():
    match = new_game([starter()] * 10, 1)
    match.step(5 * 60)
    match.steer({"speed": -1, "fire": -1, "mine": 1})
    shown = amounts_shown(watch(match, 3)[-1])
    assert shown["speed"] < 0.2 and shown["fire"] == 0 and shown["mine"] > 0.9
