import pytest

from neatrumble_server.experiments import ablation, credit, poles, reeder, xor
from neatrumble_server.experiments.variations import only, varied
from neatrumble_server.experiments.wording import settings_text
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS
from neatrumble_shared.rewards import PAPER_REWARDS
from neatrumble_shared.util.toml import parse_toml, read_toml


def setups(text, study=reeder.STUDY):
    with parse_toml(text, "my.toml").located() as changes:
        return varied(study, changes).setups


def test_plain_keys_change_every_setup_and_nothing_else():
    found = setups("evaluations = 5\nrecipe.breeding.mutation.add_node = 0.5\nrewards.kill = 1")
    assert [game.recipe.breeding.size for game in found.values()] == [20, 10, 20, 10]
    for game in found.values():
        assert (game.evaluations, game.recipe.breeding.mutation.add_node) == (5, 0.5)
        assert (game.rewards["kill"], game.rewards["damage"]) == (1, PAPER_REWARDS["damage"])


def test_own_setups_start_from_the_first_a_namesake_or_the_one_they_are_like():
    found = setups("""
        bots = 4
        [setups.rich]
        recipe.layout = "Modular"
        [setups."Single Greedy"]
        [setups.curious]
        Like = " MODULAR greedy"
        recipe.epsilon = 0.9
    """)
    rich, namesake, curious = (game.recipe for game in found.values())
    assert (rich.layout, rich.selection) == (LAYOUTS["modular"], "iterative")
    assert namesake == reeder.STUDY.setups["single greedy"].recipe
    assert (curious.breeding.size, curious.selection, curious.epsilon) == (10, "greedy", 0.9)
    assert {game.bots for game in found.values()} == {4}


def test_a_sweep_tries_every_combination():
    found = setups("[setups.a]\n[sweep]\nrecipe.epsilon = [0.1, 0.5]\nbots = [2, 3]")
    assert {name: (game.recipe.epsilon, game.bots) for name, game in found.items()} == {
        f"epsilon={epsilon} bots={bots}": (epsilon, bots)
        for epsilon in (0.1, 0.5)
        for bots in (2, 3)
    }


@pytest.mark.parametrize("module", [reeder, credit, ablation, xor, poles])
def test_the_listed_settings_are_a_file_that_changes_nothing(module):
    assert setups(settings_text(module.STUDY)[1], module.STUDY) == module.STUDY.setups


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recipe.epsilom = 1", "did you mean 'recipe.epsilon'"),
        ("rewards.kil = 1", "did you mean 'rewards.kill'"),
        ("rewards.kill = 2", "between -1 and 1"),
        ("recipe.epsilon = nan", "recipe.epsilon"),
        ("bots = 'ten'", "line 1: bots must be a whole number"),
        ("recipe.layout = 'singel'", "did you mean 'single'"),
        ("setups = 3", "must be a table"),
        ("[setups.a]\nlike = 'x'", "line 2: unknown set-up"),
        ("bots = 2\n[setups.'a b']\n\nrecipe.epsilon = 7", "line 4: recipe.epsilon must be"),
        ("[sweep]\nbots = [2]\nRecipe.epsilon = [0, 7]", "line 3: recipe.epsilon must be"),
        ("[recipe]\nbots = 2", "line 2: move bots above"),
        ("epsilon = 0.5", r"move epsilon under \[recipe\]"),
        ("[setups.'=cmd()']", "name"),
        ("sweep.bots = 3", "list of different values"),
        ("sweep.bots = [3, 3]", "list of different values"),
        (f"sweep.evaluations = {list(range(1, 100))}", "at most 200"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(UserError, match=message):
        setups(text)


def test_a_file_from_windows_reads_the_same(tmp_path):
    path = tmp_path / "study.toml"
    path.write_bytes(b"\xef\xbb\xbfbots = 3\r\n[recipe]\r\nepsilon = 0.5\r\n")
    assert read_toml(path).table == {"bots": 3, "recipe": {"epsilon": 0.5}}


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"bots = ", "give a value"), ("a=1".encode("utf-16"), "UTF-8"), (b"#" * 200_000, "longer")],
    ids=["syntax", "encoding", "size"],
)
def test_an_unreadable_file_is_refused(tmp_path, data, message):
    (tmp_path / "study.toml").write_bytes(data)
    with pytest.raises(UserError, match=message):
        read_toml(tmp_path / "study.toml")


def test_setups_are_picked_by_name():
    assert list(only(xor.STUDY, ["NEAT-python"]).setups) == ["neat-python"]
    with pytest.raises(UserError, match="did you mean 'neatrumble'"):
        only(xor.STUDY, ["neatrumbel"])
