"""Compiled genomes are ordinary ones, to the library too."""

import pytest

from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.library.library import Library
from neatrumble_server.library.mixing import mix
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.trainer import train
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.wire.requests import MixPart


def machine(name, seed=0):
    return bot_from_file(name, name, Recipe(), DEFAULT_REWARDS, seed)


def flight_of(bot):
    return fly(Rollout([bot.champion] * 3 + ["hunter"] * 5, 20, 0)).tallies.tolist()


@pytest.fixture
def library(sqlite_url):
    with Library(sqlite_url) as library:
        library.save("duellist", [machine("duellist")])
        yield library


def test_a_saved_machine_flies_as_before(library):
    assert flight_of(library.load("duellist").bots[0]) == flight_of(machine("duellist"))


def test_a_machine_cut_into_moving_and_shooting_flies_as_before(library):
    library.save("twin", [machine("duellist", 1)])
    saved = mix(library, "halves", [MixPart("duellist", "move"), MixPart("twin", "shoot")])
    (bot,) = library.load(saved.ref).bots
    assert len(bot.champion.genomes) == 2
    assert flight_of(bot) == flight_of(machine("duellist"))


@pytest.mark.parametrize(
    "parts",
    [
        [MixPart("duellist", "move"), MixPart("sentry", "shoot")],
        [MixPart("blank", "move"), MixPart("duellist", "shoot")],
        [MixPart("duellist"), MixPart("twin")],
    ],
    ids=["two machines", "with a blank bot", "blended"],
)
def test_mixed_machines_go_on_learning(library, parts):
    library.save("sentry", [machine("sentry")])
    library.save("twin", [machine("duellist", 1)])
    library.save("blank", [blank_bot("blank", Recipe(), DEFAULT_REWARDS, 0)])
    (bot,) = library.load(mix(library, "mixed", parts).ref).bots
    before = bot.champion.digests
    list(train(bot, 0.3, InlineExecutor()))
    assert bot.champion.digests != before
