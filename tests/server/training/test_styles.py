import pytest

from benchmarks.styles import STYLES, duel_style
from neatrumble_server.bots.match import Match
from neatrumble_server.training.duels import duel
from neatrumble_shared.errors import UserError


@pytest.mark.parametrize("style", STYLES)
def test_each_style_gives_ace_a_fight(style):
    result = duel_style("ace", style, 30, seed=1)
    assert result.engaged
    assert 0.4 < result.ratio < 2.5


def test_a_script_in_the_styles_seats_gives_the_ordinary_duel(monkeypatch):
    monkeypatch.setattr(Match, "add_person", lambda match, **seat: match.add_pilot("ace", **seat))
    assert duel_style("hunter", STYLES[0], 6, seed=2) == duel(["hunter"], ["ace"], 6, seed=2)


def test_an_unknown_style_is_refused():
    with pytest.raises(UserError, match="style"):
        duel_style("ace", "ace")
