"""A recipe's file, as `train` reads it."""

from pathlib import Path

import pytest

from neatrumble_server.library.library import Library

TRAIN = "train v --arena-hours 0.2 --workers 1 --recipe r.toml"


def test_slips_with_one_meaning_are_put_right(server):
    Path("r.toml").write_text('credit = "Own"\n[Schooling]\nopponents = "Ace"\nlearners = "9"')
    assert server(TRAIN).startswith("Saved v@1")
    with Library() as library:
        recipe = library.load("v").bots[0].recipe
    assert recipe.credit == "own"
    assert (recipe.schooling.opponents, recipe.schooling.learners) == (("ace",), 9)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("epsilon = 0,3", "write 0.3"),
        ("credit = “own”", "straight quotes"),
        ("archive = False", "write false"),
        ('credit = "own"', "move credit above the first [table]"),
        ("add_node = 0.1", "under [tactics.breeding.mutation] or [breeding.mutation]"),
        ("sise = 30", "did you mean 'breeding.size'?"),
        ("size = 2.5", "breeding.size must be a whole number from 2 to 1000"),
        ('mutation.hidden = "than"', "did you mean 'tanh'?"),
    ],
)
def test_any_other_gets_its_file_line_and_advice(server, line, advice):
    Path("r.toml").write_text(f"# mine\n[breeding]\n{line}\n", "utf-8")
    refusal = server(TRAIN)
    assert advice in refusal
    assert refusal.startswith("error: r.toml, line 3: ")
