"""The small forms of the arena's studies."""

import csv

import pytest

from neatrumble_server.experiments import ablation, credit, reeder
from neatrumble_server.experiments.runner import conduct
from neatrumble_server.experiments.statistics import judge_claims
from neatrumble_server.experiments.study import Result
from neatrumble_server.experiments.variations import varied
from neatrumble_server.training.executors import InlineExecutor


def small(module, runs, folder, **changes):
    study = varied(module.STUDY, {"duel_minutes": 1, **changes})
    return conduct(study, runs, 0, folder, InlineExecutor())


def test_reeder_is_the_papers_size_by_default():
    assert (len(reeder.STUDY.setups), reeder.STUDY.runs) == (4, 25)
    assert {(game.bots, game.evaluations) for game in reeder.STUDY.setups.values()} == {(10, 200)}


def test_reeder_redraws_the_figures_and_judges_the_claims(tmp_path):
    summary = small(reeder, 2, tmp_path, evaluations=2)
    with (tmp_path / "curves.csv").open() as file:
        ends = {row["setup"]: float(row["hours"]) * 3600 for row in csv.DictReader(file)}
    assert ends == pytest.approx({name: 320 if "single" in name else 160 for name in ends})
    assert {"figure-5a", "figure-5b", "figure-6"} <= {path.stem for path in tmp_path.glob("*.png")}
    assert len(summary["claims"]) == 13
    assert summary["peaks"].keys() == summary["published_peaks"].keys()
    for measures in summary["setups"].values():
        # Random networks miss, which costs up to 5 an episode, and lose to an ace.
        assert -8 < measures["first_fitness"]["mean"] < 3
        assert measures["vs_ace"]["mean"] < 1


def test_credit_changes_what_is_learned_and_nothing_else(tmp_path):
    summary = small(credit, 1, tmp_path, arena_hours=0.3)
    assert len(summary["claims"]) == 4
    with (tmp_path / "curves.csv").open() as file:
        ends = {row.pop("setup"): row for row in csv.DictReader(file)}
    for preset in ("default", "paper"):
        own, shared = ends[f"{preset} own"], ends[f"{preset} shared"]
        assert own != shared
        assert own["arena_hours"] == shared["arena_hours"]


def test_ablation_spends_equal_effort_on_recipes_that_differ(tmp_path):
    summary = small(ablation, 1, tmp_path, arena_hours=0.2, live_minutes=1)
    setups = ablation.STUDY.setups
    assert len({effort.recipe for effort in setups.values()}) == len(setups)
    with (tmp_path / "curves.csv").open() as file:
        efforts = {row["setup"]: float(row["arena_hours"]) for row in csv.DictReader(file)}
    assert efforts == pytest.approx(dict.fromkeys(setups, 0.2), rel=0.15)
    for measures in summary["setups"].values():
        assert measures["worst"]["mean"] <= measures["strength"]["mean"] + 1e-9
    assert len(summary["claims"]) == 2 * (len(setups) - 1)


def test_a_claim_needs_its_whole_interval():
    def runs(*values):
        return [Result({"m": float(value)}) for value in values]

    results = {"a": runs(1, 2, 3), "b": runs(3, 4, 5.1), "c": runs(9, 0, 4)}
    claims = [("b", "a", "m"), ("a", "b", "m"), ("c", "a", "m"), ("absent", "a", "m")]
    verdicts = [found["verdict"] for found in judge_claims(results, claims).values()]
    assert verdicts == ["holds", "fails", "undecided"]
