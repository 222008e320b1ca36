"""Functions, policies and machines' files as pilots."""

import re
import runpy
from pathlib import Path

import pytest

from neatrumble_server.api import UserError, duel, load, train
from neatrumble_shared.views import as_function

EXAMPLE = str(Path(__file__).parents[3] / "examples" / "function_pilot.py")


def test_the_examples_function_beats_hunter_and_so_does_its_imitation(capsys):
    runpy.run_path(EXAMPLE, run_name="__main__")
    function, copy = map(float, re.findall(r"hunter: ([\d.]+)", capsys.readouterr().out))
    assert function > 1.5 and copy > 0.6 * function


def test_a_policy_duels_as_its_save_does_and_by_views_about_as_well():
    policy = load("starter").policy()
    assert duel("ace", policy, minutes=1) == duel("ace", "starter", minutes=1)
    assert duel(as_function(policy), "ace", minutes=2).ratio > 2


def test_a_function_sees_teams_walls_and_the_hill_on_either_side(tmp_path):
    views = []
    duel("turret", views.append, minutes=0.1, mode="hill", map="quarters", workers=2)
    assert all(view.me and view.hill and view.scores.keys() == {1, 2} for view in views)
    assert min(len(view.ships) for view in views) < 9
    duel(lambda view: None, "turret", minutes=0.1, record=tmp_path / "idle.replay")
    assert (tmp_path / "idle.replay").stat().st_size


@pytest.mark.parametrize(
    "answer", [(1, 0), {"thrust": (1, 0)}, {"move": 1}, {"fire": (0, float("nan"))}]
)
def test_a_wrong_answer_is_refused(answer):
    with pytest.raises(UserError, match="a pilot returns a dictionary"):
        duel(lambda view: answer, "turret", minutes=0.1)


def test_a_machines_file_does_for_a_save():
    assert duel("duellist.toml", "hunter", minutes=6).ratio > 1
    first = train("sparred", against=["duellist.toml"], arena_hours=0.1)
    assert train("sparred", start=first, arena_hours=0.1)._plan.against[0].ref == "duellist.toml"
    with pytest.raises(UserError, match="imitate"):
        train("sparred", against=[lambda view: None])
