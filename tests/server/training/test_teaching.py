import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.recording import SAMPLE
from neatrumble_server.bots.restoring import restore
from neatrumble_server.bots.stored import genomes_of, store
from neatrumble_server.bots.tactics import sentences
from neatrumble_server.training import anchor, refinement
from neatrumble_server.training.duels import duel
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.teaching import teach
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS
from tests.support.bots import starter
from tests.support.habits import actions_in_sight, recording_of
from tests.support.saves import digest_of


def taught(habit, bot=None):
    return teach(recording_of(habit), bot, seed=1).bot


def test_a_new_bot_fights_as_its_teacher_did():
    bot = taught("ace")
    assert duel([bot.champion], ["hunter"], 6).ratio > 2.5
    assert actions_in_sight(bot.champion).move.imag.mean() > 0.5


def test_a_new_bot_answers_its_dials_at_once():
    bot = taught("orbiter")
    bot.steer({"speed": -1, "fire": -1, "mine": 1})
    rates = behaviour(fly(Rollout([bot.champion, "hunter"] * 5, 60, 1)).tallies[::2].sum(0))
    assert rates["speed"] < 0.2 and rates["fire"] < 0.5 and rates["mine"] > 0.35


def test_practice_draws_skills_back_to_their_habits_until_those_have_faded(monkeypatch):
    def circling_after_a_lesson():
        bot = taught("ace")
        bot.set_skills(dataclasses.replace(bot.skills, habits=taught("orbiter").skills.habits))
        assignment = assign(bot, arena_hours=0.5)
        absorb(bot, assignment, practise(assignment))
        return actions_in_sight(bot.champion._replace(genomes=bot.skills.actors)).move.imag.mean()

    held = circling_after_a_lesson()
    monkeypatch.setattr(refinement, "anchors_of", lambda skills: [])
    assert held < circling_after_a_lesson() - 0.15


def test_habits_fade_and_are_saved_with_the_bot():
    bot = taught("ace")
    assert anchor.anchors_of(bot.skills)
    assert not anchor.anchors_of(dataclasses.replace(bot.skills, hours=256))
    restored = restore(store(bot), {genome.digest: genome for genome in genomes_of(bot)})
    assert restored.skills.habits == bot.skills.habits


def test_a_bot_takes_on_the_circling_that_it_is_shown_and_keeps_its_skills():
    ace = taught("ace")
    before = digest_of([ace])
    pupil = taught("orbiter", ace)
    assert digest_of([ace]) == before and pupil.skills is ace.skills
    assert actions_in_sight(pupil.champion).move.imag.mean() < -0.3
    assert "circle clockwise" in sentences(pupil.champion.tactics)


def test_a_good_bot_stays_good_whatever_it_is_shown():
    """This teacher never fires."""
    pupil = taught("miner", starter())
    assert len(pupil.taught.links) > 0
    assert duel([pupil.champion], ["ace"], 12).ratio > 2


@pytest.mark.parametrize("kind", ["modular", "machine", "paper"])
def test_a_bot_of_any_layout_can_be_taught(kind):
    recipe, rewards = PRESETS["paper" if kind == "paper" else "default"]
    if kind == "machine":
        bot = bot_from_file("Vega", "chaser", recipe, rewards, 1)
    else:
        layout = LAYOUTS["modular"] if kind == "modular" else recipe.layout
        bot = blank_bot("Vega", replace(recipe, layout=layout, first_weights=0.3), rewards, 2)
        hand_over(bot)
    before, after = (actions_in_sight(one.champion) for one in (bot, taught("miner", bot)))
    assert before.move.real.mean() > -0.5, "a pupil that keeps away already has nothing to learn"
    assert after.move.real.mean() < before.move.real.mean() - 0.15


def test_too_little_flying_is_refused():
    moment = np.frombuffer(recording_of("ace"), SAMPLE)[:40].tobytes()
    for recording in (b"", moment[: SAMPLE.itemsize * 3], moment):
        with pytest.raises(UserError, match="fly first"):
            teach(recording, None, 1)
