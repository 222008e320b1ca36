import numpy as np
import pytest
from pytest import approx

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.fitness import close_episode, estimate, score, weights
from neatrumble_server.bots.recipes import PRESETS, Recipe
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS
from neatrumble_shared.rewards import DEFAULT_REWARDS, TERM_NAMES, parse_rewards
from tests.support.bots import small_bot

NOTHING = dict.fromkeys(TERM_NAMES, 0.0)
POINTS = weights(DEFAULT_REWARDS, Recipe())


def tally(seconds=8.0, **counts):
    counts = {"seconds": seconds, "alive": seconds, "beaconed": seconds} | counts
    return np.array([counts.get(column, 0.0) for column in COLUMNS])


@pytest.mark.parametrize("term", TERM_NAMES)
@pytest.mark.parametrize("end", [-1, 1])
def test_each_slider_acts_on_its_own_term_alone(term, end):
    points = weights(NOTHING | {term: end}, Recipe())
    deeds = {name: {name: 1} for name in TERM_NAMES} | {"accuracy": {"shots": 2, "landed": 2}}
    signs = {name: np.sign(round(score(tally(**deed), points), 9)) for name, deed in deeds.items()}
    assert signs == NOTHING | {term: end}


def test_paper_preset_pays_the_papers_points():
    recipe, rewards = PRESETS["paper"]
    points = weights(rewards, recipe)
    deeds = {"damage": 3, "kill": 1, "shield_hit": 4, "shield_down": 2, "asteroid": 1, "suicide": 1}
    earned = 6 + 2 - 1 - 1 - 1 - 1
    for shots, verdict in [(5, 5), (6, -5)]:
        episode = close_episode(tally(shots=shots, landed=3, **deeds))
        assert score(episode, points) == approx(earned + verdict)
    assert score(close_episode(tally()), points) == approx(-5)


def test_dying_does_not_pass_for_keeping_still():
    points = weights(NOTHING | {"speed": -1}, Recipe())
    assert score(tally(alive=2, speed=1), points) == score(tally(speed=4), points)


def test_own_credit_gives_each_module_its_terms():
    recipe = Recipe(LAYOUTS["modular"], credit="own")
    move, shoot = (weights(DEFAULT_REWARDS, recipe, module) for module in recipe.layout.modules)
    assert score(tally(kill=1), move) == 0 < score(tally(kill=1), shoot)
    assert score(tally(death=1), move) < 0 == score(tally(death=1), shoot)


def test_moving_a_slider_reranks_every_genome_at_once():
    bot = small_bot()
    [scored] = bot.populations
    for slot in range(16):
        scored.practice[slot] = tally(damage=slot, fire=4 * slot)
    assert scored.ranking(bot.points[0]) == list(range(16))[::-1]
    bot.steer({"fire": -1})
    assert scored.ranking(bot.points[0]) == list(range(16))


def test_one_episode_with_a_person_outweighs_a_thousand_in_practice():
    practice = np.array([1000 * tally(damage=6), 1000 * tally(damage=5)])
    among_bots = np.array([tally(death=1), tally(damage=5)])
    with_person = among_bots + tally(0, company=8)
    assert estimate(practice, np.zeros_like(practice), POINTS).argmax() == 0
    assert estimate(practice, with_person, POINTS).argmax() == 1
    gap = [np.diff(estimate(practice, live, POINTS))[0] for live in (among_bots, with_person)]
    assert gap[0] < gap[1] / 10


def test_one_lucky_episode_does_not_outrank_a_long_good_record():
    practice = np.array([tally(damage=20), 60 * tally(damage=8), *[tally(damage=4)] * 10])
    assert estimate(practice, np.zeros_like(practice), POINTS).argmax() == 1


def test_survivors_flattered_by_selection_do_not_outrank_a_retested_champion():
    practice = np.array([60 * tally(damage=5), *(tally(damage=hits) for hits in range(4, 14))])
    assert estimate(practice, np.zeros_like(practice), POINTS).argmax() == 0


def test_sliders_are_read_as_people_type_them():
    assert parse_rewards(["Speed = -0.5", "fire=1", "FIRE=+.25"]) == {"speed": -0.5, "fire": 0.25}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("sped=1", "did you mean 'speed'"),
        ("speed=2", "between -1 and 1"),
        ("speed=nan", "between -1 and 1"),
        ("speed", "TERM=VALUE"),
        ("speed=0,5", "TERM=VALUE"),
    ],
)
def test_bad_slider_is_refused(typed, message):
    with pytest.raises(UserError, match=message):
        parse_rewards([typed])
