import csv
import json
import threading
from _thread import interrupt_main
from concurrent.futures import Future
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec import Struct

from neatrumble_server.cli.signals import ending_as_ctrl_c
from neatrumble_server.experiments.run_store import default_folder
from neatrumble_server.experiments.runner import conduct, run_seeds
from neatrumble_server.experiments.statistics import difference, estimate
from neatrumble_server.experiments.study import Bars, Curves, Result, Study
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_shared.errors import UserError


class Throw(Struct, frozen=True, forbid_unknown_fields=True):
    bonus: float = 0.0


def throw(settings, seed):
    pips = np.random.default_rng(seed).integers(1, 7) + settings.bonus
    return Result({"pips": pips, "high": pips > 3}, [{"x": 0, "y": 0.0}, {"x": 1, "y": pips}])


DICE = Study("dice", {"fair": Throw(), "loaded $1": Throw(1.0)}, throw, runs=4)


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_study_writes_its_settings_seeds_runs_and_pictures(tmp_path):
    study = replace(DICE, pictures=(Curves("curve", "x", "y"), Bars("bars", "pips")))
    summary = conduct(study, 4, 7, tmp_path, InlineExecutor())
    table = rows(tmp_path / "runs.csv")
    assert [int(row["seed"]) for row in table] == summary["seeds"] * 2
    for row in table:
        again = throw(DICE.setups[row["setup"]], int(row["seed"]))
        assert float(row["pips"]) == again.measures["pips"]
    assert len(rows(tmp_path / "curves.csv")) == 16
    assert json.loads((tmp_path / "settings.json").read_text())["setups"]["fair"] == {"bonus": 0}
    assert json.loads((tmp_path / "summary.json").read_text()) == summary
    assert summary["differences"]["loaded $1"]["pips"]["low"] == 1
    for picture in ("curve.png", "bars.png"):
        assert (tmp_path / picture).read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_study_does_only_the_runs_that_it_lacks(tmp_path):
    calls = []

    def fickle(settings, seed):
        calls.append(seed)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return throw(settings, seed)

    study = replace(DICE, run=fickle)
    with pytest.raises(KeyboardInterrupt):
        conduct(study, 4, 0, tmp_path / "broken", InlineExecutor())
    heard = []
    conduct(study, 4, 0, tmp_path / "broken", InlineExecutor(), lambda *count: heard.append(count))
    conduct(DICE, 4, 0, tmp_path / "whole", InlineExecutor())
    assert heard == [(done, 8) for done in range(3, 9)]
    assert len(calls) == 9
    for name in ("runs.csv", "curves.csv"):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_more_runs_are_added_and_a_damaged_one_is_repeated(tmp_path):
    conduct(DICE, 2, 0, tmp_path, InlineExecutor())
    next((tmp_path / "runs").iterdir()).write_text('{"measures": {')
    heard = []
    conduct(DICE, 3, 0, tmp_path, InlineExecutor(), lambda done, total: heard.append(done))
    assert heard == [3, 4, 5, 6]


def test_other_settings_never_share_a_folder(tmp_path):
    conduct(DICE, 2, 0, tmp_path, InlineExecutor())
    before = (tmp_path / "runs.csv").read_bytes()
    other = replace(DICE, setups={"fair": Throw(2.0)})
    with pytest.raises(UserError, match="differs in 'setups'"):
        conduct(other, 2, 0, tmp_path, InlineExecutor())
    with pytest.raises(UserError, match="differs in 'seed'"):
        conduct(DICE, 2, 1, tmp_path, InlineExecutor())
    assert (tmp_path / "runs.csv").read_bytes() == before
    assert len({default_folder(DICE, 0), default_folder(DICE, 1), default_folder(other, 0)}) == 3


def test_somebody_elses_results_are_not_overwritten(tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(UserError, match="already exists"):
        conduct(DICE, 1, 0, tmp_path, InlineExecutor())
    with pytest.raises(UserError, match="cannot keep"):
        conduct(DICE, 1, 0, tmp_path / "runs.csv" / "below", InlineExecutor())
    assert (tmp_path / "runs.csv").read_text() == "mine"


def test_one_run_has_no_interval(tmp_path):
    study = replace(DICE, pictures=(Curves("curve", "x", "y"), Bars("bars", "pips")))
    assert conduct(study, 1, 0, tmp_path, InlineExecutor())["setups"]["fair"]["pips"]["low"] is None


def test_neighbouring_seeds_share_no_run():
    assert run_seeds(0, 50)[:5] == run_seeds(0, 5)
    assert len(set(run_seeds(0, 50) + run_seeds(1, 50))) == 100


def test_intervals_hold_the_truth_95_times_in_100():
    samples = np.random.default_rng(0).normal(3, 2, (1000, 5))
    hits = sum(found.low < 3 < found.high for found in map(estimate, samples.tolist()))
    assert 930 <= hits <= 970


def test_a_share_has_wilsons_interval():
    assert estimate([True] * 30)[:3] == pytest.approx((1, 0.8865, 1), abs=1e-4)


def test_differences_pair_the_runs_that_have_the_measure():
    runs = [Result({"a": 5.0}), Result({}), Result({"a": 103.0})]
    baseline = [Result({"a": 1.0}), Result({"a": 50.0}), Result({"a": 101.0})]
    assert difference(runs, baseline, "a").mean == 3
    assert difference(runs, baseline, "b") is None


def test_force_replaces_another_study_and_none_of_its_runs_counts(tmp_path):
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "notes.txt").write_text("mine")
    conduct(DICE, 3, 0, tmp_path / "used", InlineExecutor())
    forced = conduct(DICE, 2, 1, tmp_path / "used", InlineExecutor(), force=True)
    fresh = conduct(DICE, 2, 1, tmp_path / "fresh", InlineExecutor())
    assert forced["setups"] == fresh["setups"]
    assert (tmp_path / "used" / "notes.txt").read_text() == "mine"


@pytest.mark.timeout(60)
def test_on_windows_ctrl_c_does_not_wait_for_a_run_to_end(tmp_path):
    """There a signal does not wake a thread that waits for a lock. Nor does `interrupt_main`."""
    pressed = threading.Timer(0.05, interrupt_main)

    def submit(*_):
        if not pressed.ident:
            pressed.start()
        return Future()

    with ending_as_ctrl_c(), pytest.raises(KeyboardInterrupt):
        conduct(DICE, 1, 0, tmp_path, SimpleNamespace(submit=submit))
