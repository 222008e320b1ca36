import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.habits import Habits
from neatrumble_server.bots.pulling import actions_in, fly_observed
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.recording import MODULE, SAMPLE
from neatrumble_server.bots.stored import digest_of, genomes_of, restore, store
from neatrumble_server.bots.teaching import teach
from neatrumble_server.training.duels import duel
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR
from tests.support.habits import actions_in_sight, recording_of


def taught(habit, bot=None):
    return teach(recording_of(habit), bot, seed=1).bot


def test_a_new_bot_fights_as_its_teacher_did_whichever_member_flies():
    bot = taught("ace")
    assert duel([bot.champion], ["hunter"], 6).ratio > 2.5
    last = bot.champion._replace(genomes=(bot.populations[0].population.genomes[-1],))
    assert actions_in_sight(last).move.imag.mean() > 0.5


def test_a_new_bot_answers_its_dials_at_once():
    bot = taught("orbiter")
    bot.steer({"speed": -1, "fire": -1, "mine": 1})
    rates = behaviour(fly(Rollout([bot.champion, "hunter"] * 5, 60, 1)).tallies[::2].sum(0))
    assert rates["speed"] < 0.2 and rates["fire"] < 0.5 and rates["mine"] > 0.35


def test_practice_draws_a_bot_back_to_its_habits_until_they_have_faded():
    def circling_after_a_lesson(hours_ago):
        bot = taught("ace")
        bot.habits = Habits(
            taught("orbiter").habits.genomes, -hours_ago * SHIP_SECONDS_PER_ARENA_HOUR
        )
        assignment = assign(bot, arena_hours=0.5)
        list(absorb(bot, assignment, practise(assignment)))
        return actions_in_sight(
            bot.champion._replace(genomes=(bot.actor_critics[0].actor,))
        ).move.imag.mean()

    assert circling_after_a_lesson(0) < circling_after_a_lesson(999) - 0.15


def test_habits_fade_and_are_saved_with_the_bot():
    bot = taught("ace")
    holds = [bot.habits.hold(hours * SHIP_SECONDS_PER_ARENA_HOUR) for hours in (0, 128, 999)]
    assert holds == [1, 0.5, 0] and Habits().hold(0) == 0
    assert restore(store(bot), {g.digest: g for g in genomes_of(bot)}).habits == bot.habits


def test_a_bot_takes_on_the_circling_that_it_is_shown_and_keeps_its_own_aim():
    ace = taught("ace")
    before = digest_of([ace])
    pupil = taught("orbiter", ace)
    assert digest_of([ace]) == before
    assert actions_in_sight(pupil.champion).move.imag.mean() < -0.4
    samples, _ = fly_observed(pupil.champion, 1)
    across, done = samples["senses"][:, MODULE.sensors.index("ship1.vy")], actions_in(samples)
    lead, _ = np.polyfit(across[done.firing].astype(float), np.angle(done.fire[done.firing]), 1)
    assert lead == pytest.approx(0.5, abs=0.12)  # as ace's; the orbiter shoots straight


@pytest.mark.parametrize("kind", ["modular", "machine", "paper"])
def test_a_bot_of_any_layout_can_be_taught(kind):
    recipe, rewards = PRESETS["paper" if kind == "paper" else "default"]
    if kind == "machine":
        bot = bot_from_file("Vega", "chaser", recipe, rewards, 1)
    else:
        layout = LAYOUTS["modular"] if kind == "modular" else recipe.layout
        bot = blank_bot("Vega", replace(recipe, layout=layout, first_weights=0.3), rewards, 2)
    before, after = (actions_in_sight(one.champion) for one in (bot, taught("miner", bot)))
    assert before.move.real.mean() > -0.5, "a pupil that keeps away already has nothing to learn"
    assert after.move.real.mean() < min(before.move.real.mean() - 0.15, 0)
    assert kind == "paper" or after.mine.mean() > 0.6


def test_too_little_flying_is_refused():
    moment = np.frombuffer(recording_of("ace"), SAMPLE)[:40].tobytes()
    for recording in (b"", moment[: SAMPLE.itemsize * 3], moment):
        with pytest.raises(UserError, match="fly first"):
            teach(recording, None, 1)
