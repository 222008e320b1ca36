import subprocess
import sys

import numpy as np
import pytest

from neatrumble_server.api import UserError, duel, load, train
from neatrumble_server.library.library import Library
from tests.support.saves import small_bot


def test_a_trained_bot_is_saved_and_loads_as_it_was():
    lessons = []
    save = train("mine", arena_hours=0.3, rewards={"Speed": 0.5}, on_lesson=lessons.append)
    assert (save.ref, save.bots, save.rewards["speed"]) == ("mine@1", ["mine"], 0.5)
    assert 0.2 < lessons[-1].arena_hours <= 0.3
    assert load("MINE") == save
    assert duel(save, "turret", minutes=2) == duel("mine@1", " Turret", minutes=2)


def test_the_seed_decides_the_digest():
    first, again, other = (train("a", arena_hours=0.2, seed=seed).digest for seed in (1, 1, 2))
    assert first == again != other


def test_training_on_records_the_parent_and_leaves_it_unchanged(sqlite_url):
    parent = train("parent", arena_hours=0.2, recipe={"layout": "modular"})
    before = duel(parent, "hunter", minutes=2)
    train("child", start="parent", arena_hours=0.2, against=[parent, "turret"])
    train("emigrant", start=parent, arena_hours=0.2, db=sqlite_url)
    assert duel(parent, "hunter", minutes=2) == before
    with Library() as home, Library(sqlite_url) as abroad:
        assert home.info("child").parents == ["parent@1"]
        assert home.info("child").bots[0].modules == ["move", "shoot"]
        assert abroad.info("emigrant").parents == []


def test_a_private_save_stays_private_in_another_library(sqlite_url):
    with Library() as home, Library(sqlite_url) as abroad:
        home.save("reds", [small_bot()], owner="an id", private=True)
        abroad.save("reds", [small_bot()])
        train("emigrant", start=load("reds"), arena_hours=0.2, db=sqlite_url)
        assert abroad.private_saves([""]) == {"emigrant@1"}


def test_an_interruption_keeps_the_finished_lessons(short_lessons):
    def interrupt(lesson):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("cut", arena_hours=100, on_lesson=interrupt)
    assert load("cut").version == 1


def test_an_ace_beats_a_turret():
    result = duel("ace", "turret", minutes=6)
    assert 1 < result.low <= result.ratio == result.b_lost / result.a_lost


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "ace"}, "scripted pilot"),
        ({"arena_hours": -1}, "positive"),
        ({"arena_hours": 1e-6}, "too few"),
        ({"preset": "papre"}, "did you mean 'paper'"),
        ({"recipe": {"epsilon": 2}}, "epsilon"),
        ({"start": "nobody"}, "nobody"),
        ({"start": "nobody", "preset": "paper"}, "keeps its recipe"),
        ({"workers": 2, "scheduler": "127.0.0.1"}, "not both"),
        ({"start": "starter", "recipe": {"layout": "modular"}}, "keeps its layout"),
        ({"start": "starter", "recipe": {"refinement": {"hidden": 3}}}, "keep their hidden"),
        ({"workers": 0}, "at least 1"),
        ({"seed": -1}, "seed"),
        ({"note": "x" * 2000}, "note"),
    ],
)
def test_bad_requests_are_refused_and_save_nothing(options, message):
    with pytest.raises(UserError, match=message):
        train(**{"name": "bad", **options})
    with Library() as library:
        assert not library.has("bad")


def test_a_run_that_is_stopped_saved_and_resumed_ends_as_a_plain_one(short_lessons):
    plain = train("plain", arena_hours=0.4, seed=3)
    lessons = []
    train("parts", arena_hours=0.4, seed=3, on_lesson=lessons.append, stop=lambda: True)
    assert len(lessons) == 1
    assert train("parts", start="parts").digest == plain.digest


def test_a_machine_is_a_start_and_the_bot_itself_an_opponent():
    save = train("m", start="duellist.toml", arena_hours=0.2, against="Self", note="from a file")
    assert load("m").note == "from a file"
    with Library() as library:
        assert library.load(save.ref).bots[0].recipe.layout.modules[0].states


def test_a_recipe_takes_numpys_values():
    recipe = {
        "epsilon": np.float32(0.5),
        "archive": np.True_,
        "breeding": {"size": np.int64(6)},
        "schooling": {"opponents": np.array(["ace", "hunter"])},
    }
    kept = train("np", arena_hours=0.2, recipe=recipe)._bots[0].recipe
    assert (kept.epsilon, kept.breeding.size, kept.schooling.opponents) == (
        0.5,
        6,
        ("ace", "hunter"),
    )


def test_training_goes_on_with_a_changed_recipe():
    train("r", arena_hours=0.2, recipe={"layout": "modular"})
    for size, share in ((30, 0.95), (4, 0.0), (9, 0.5)):
        breeding = {"size": size, "mutation": {"add_node": 0.5}}
        recipe = {"layout": "modular", "breeding": breeding, "refinement": {"share": share}}
        train("r", start="r", arena_hours=0.3, recipe=recipe)
        (bot,) = load("r")._bots
        assert [len(scored.population) for scored in bot.populations] == [size] * 2
        assert (bot.breeding.mutation.add_node, bot.recipe.refinement.share) == (0.5, share)


def test_a_script_without_a_main_guard_is_told_so_and_saves_nothing_twice(tmp_path):
    script = tmp_path / "careless.py"
    script.write_text(
        "from neatrumble_server.api import train\n"
        "train('ann', arena_hours=0.2, preset='paper')\n"
        "train('ann', arena_hours=0.2, workers=2)\n"
    )
    errors = subprocess.run([sys.executable, script], capture_output=True, text=True).stderr
    assert errors.count("Traceback") == 1
    assert 'if __name__ == "__main__":' in errors.splitlines()[-1]
    assert load("ann").version == 1
