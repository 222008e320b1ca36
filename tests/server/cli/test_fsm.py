from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

from neatrumble_shared.sensors import SENSORS
from tests.support.machines import text_of


def test_a_designer_starts_a_file_checks_it_and_draws_it(server, tmp_path):
    assert "sentry" in server("fsm examples --json")
    listing = server("fsm sensors")
    for name in SENSORS:
        assert f".{name.partition('.')[2]} " in listing
    server("fsm new guard.toml --like sentry")
    checked = server("fsm check guard.toml --steps 500 --json")
    assert (checked["steps"], checked["disagreements"]) == (500, 0)
    assert (checked["flies"], checked["warnings"]) == (True, [])
    server("fsm draw guard.toml")
    assert imread(tmp_path / "guard.png").std() > 0.02


def test_new_does_not_overwrite(server, tmp_path):
    (tmp_path / "mine.toml").write_text("precious")
    assert server("fsm new mine.toml").startswith("error: mine.toml already exists")
    assert (tmp_path / "mine.toml").read_text() == "precious"


def test_check_points_out_unreachable_states_and_mistakes(server, tmp_path):
    (tmp_path / "m.toml").write_text(text_of(("a", "b", "x > 1")))
    assert "warning: state c is unreachable" in server("fsm check m.toml --steps 10")
    (tmp_path / "m.toml").write_text(text_of(("a", "b", "x > 11")))
    assert server("fsm check m.toml").startswith("error: m.toml, line 11 (transition 1): 11 is")


def test_a_machine_with_no_transitions_checks_and_draws(server, tmp_path):
    (tmp_path / "m.toml").write_text('states = ["idle"]')
    assert server("fsm check m.toml --steps 10 --json")["disagreements"] == 0
    server("fsm draw m.toml --out m.svg")
    assert ElementTree.parse(tmp_path / "m.svg").getroot().tag.endswith("svg")
    assert server("fsm draw m.toml --out m.toml").startswith("error: --out must end in")


def test_the_blackjack_study_reports_its_rates_and_draws_its_curves(server, tmp_path):
    summary = server(
        "experiment blackjack --fsm blackjack-simple.toml --generations 10 --runs 2"
        " --hands 50000 --workers 1 --out study --json"
    )
    assert summary["disagreements"] == 0
    assert summary["fsm_win_rate"] == summary["converted_win_rate"]
    assert summary["fsm_win_rate"] == pytest.approx(0.4088, abs=0.006)
    assert summary["fsm_win_rate"] < summary["evolved_win_rate"] < 0.44
    assert (tmp_path / "study" / "learning.png").exists()


def test_the_hero_study_runs_small(server, tmp_path):
    (tmp_path / "small.toml").write_text("title_laps = 1\nbreeding.size = 4")
    summary = server(
        "experiment hero --generations 1 --rounds 8 --runs 2 --config small.toml"
        " --workers 1 --out study --json"
    )
    assert summary["setups"]["hero"]["swarm_final_wins"]["runs"] == 2
    assert (tmp_path / "study" / "swarm.png").exists()


def test_the_headstart_study_runs_small(server, tmp_path):
    (tmp_path / "small.toml").write_text("duel_minutes = 12")
    setups = server(
        "experiment headstart --arena-hours 0.2 --runs 1 --config small.toml --workers 1 --json"
    )["setups"]
    machine, blank = (setups[name]["start_vs_machine"]["mean"] for name in ("machine", "blank"))
    assert blank < 0.6 < machine < 1.6


def test_studies_refuse_a_machine_of_the_other_kind(server):
    assert "two states" in server("experiment blackjack --fsm duellist.toml")
    assert "cannot fly" in server("experiment hero --swarm blackjack-simple.toml")
