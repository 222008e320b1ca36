from pathlib import Path

from neatrumble_server import api


def test_a_course_is_exported_edited_imported_learned_and_forgotten(server):
    names = [course["name"] for course in server("course list --json")]
    assert {"beacon", "behind-the-wall", "gauntlet", "maze"} <= set(names)
    server("course export beacon mine.toml")
    Path("mine.toml").write_text(
        Path("mine.toml").read_text().replace("seconds = 7", "seconds = 9")
    )
    assert "shipped course" in server("course import mine.toml")
    assert server("course import mine.toml --name slow --json")["version"] == 1
    assert server("course list --json")[-1]["name"] == "slow"

    saved = server("train vega --course slow --reward haste=0.5 --csv curves.csv --json")
    assert (saved["course"], saved["passed"], saved["version"]) == ("slow", True, 1)
    assert "success" in Path("curves.csv").read_text()
    [kept] = api.load("vega")._bots[0].courses
    assert (kept.seconds, kept.rewards.haste) == (9, 0.5)
    assert "slow" in server("library show vega")
    result = server("course test mine.toml vega --seed 3 --json")
    assert result["success"] >= 0.8 and result["flights"] == 100
    assert result == api.course_test("slow", "vega", seed=3)._asdict()
    assert server("course test maze vega").startswith("Not passed")

    server("course delete slow")
    assert "vega@2 no longer practises slow" in server("course forget SLOW vega")
    assert api.load("vega")._bots[0].courses == ()


def test_what_a_course_cannot_take_is_refused_before_training(server):
    assert "did you mean 'maze'" in server("train vega --course mace")
    assert "its own map" in server("train vega --course maze --against ace")
    assert "its own map" in server("train vega --course maze --map canyon")
    assert "unknown course reward" in server("train vega --course maze --reward accuracy=1")
    assert "unknown save" in server("course test maze vega")


def test_a_finished_study_saves_a_champion_of_each_set_up(server):
    Path("short.toml").write_text("evaluations = 1\nbots = 2\nduel_minutes = 1\n")
    study = "experiment reeder --config short.toml --runs 1 --workers 1 --json"
    summary = server(study)
    assert server(f"{study} --save class") == summary | {"saved": "class@1"}
    save = api.load("class")
    assert save.bots == list(summary["setups"])
    assert [len(bot.populations) for bot in save._bots] == [1, 2, 1, 2]
    assert "no free-for-all champions" in server("experiment xor --save class")
