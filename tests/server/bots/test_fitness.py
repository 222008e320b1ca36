import numpy as np
import pytest
from pytest import approx

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.fitness import Scoring, close_episode, estimate, missed, score, weights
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
    points = weights(NOTHING | {term: end}, Recipe(dials=False))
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
    points = weights(NOTHING | {"speed": -1}, Recipe(dials=False))
    assert score(tally(alive=2, speed=1), points) == score(tally(speed=4), points)


def test_own_credit_gives_each_module_its_terms():
    recipe = Recipe(LAYOUTS["modular"], credit="own")
    move, shoot = (weights(DEFAULT_REWARDS, recipe, module) for module in recipe.layout.modules)
    assert score(tally(kill=1), move) == 0 < score(tally(kill=1), shoot)
    assert score(tally(death=1), move) < 0 == score(tally(death=1), shoot)


def test_moving_a_slider_reranks_every_genome_at_once():
    bot = small_bot(dials=False)
    [scored] = bot.populations
    for slot in range(16):
        scored.practice[slot] = tally(damage=slot, fire=4 * slot)
    assert scored.ranking() == list(range(16))[::-1]
    bot.steer({"fire": -1})
    assert scored.ranking() == list(range(16))


def fitness(practice, live=None, species=None):
    practice = np.array(practice)
    live = np.zeros_like(practice) if live is None else np.array(live)
    species = np.array(species or [0] * len(practice))
    return estimate(practice, live, species, *Scoring(POINTS, 120.0))


def test_time_with_a_person_counts_for_more_than_time_among_bots():
    practice = [15 * tally(damage=6), 15 * tally(damage=5)]
    among_bots = np.array([tally(damage=1), tally(damage=6)])
    assert fitness(practice).argmax() == fitness(practice, among_bots).argmax() == 0
    assert fitness(practice, among_bots + tally(0, company=8)).argmax() == 1


def test_a_live_game_that_is_harder_than_practice_counts_against_nobody():
    practice = [15 * tally(damage=6), 15 * tally(damage=5)]
    assert fitness(practice, [9 * tally(death=1), 0 * tally()]).argmax() == 0


def test_one_lucky_episode_does_not_outrank_a_long_good_record():
    assert (
        fitness([tally(damage=20), 60 * tally(damage=8), *[9 * tally(damage=4)] * 10]).argmax() == 1
    )


def test_a_short_record_is_judged_by_its_species():
    practice = [30 * tally(damage=9), 30 * tally(damage=1), tally(damage=4), tally(damage=6)]
    assert np.diff(fitness(practice, species=[0, 1, 0, 1])[2:]) < 0


def test_only_a_dial_that_is_set_can_be_missed():
    slow = tally(speed=8 * 0.85 * 0.2)
    assert missed(slow, [-1] * 5) == missed(slow, [0.2, -1, -1, -1, -1]) == 0
    assert missed(slow, [0.7, -1, -1, -1, -1]) == approx(8 * 0.46)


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
