from neatrumble_server.library import exchange
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.library import Library
from neatrumble_server.library.thinning import DAY, HOUR, MINUTE
from neatrumble_server.training.then_and_now import AGES, Bout, Champion, meet, past_of
from tests.support.saves import Clock, small_bot


def test_thinned_autosaves_still_hold_the_champions_of_each_age(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "BUILT_IN_FOLDER", tmp_path)
    bots, clock = [small_bot(size=2)], Clock()
    with Library(sqlite_url, clock=clock) as library:
        series = Autosaves(library, "main")
        series.write(bots)
        assert past_of(library, "main", HOUR) is None
        for step in [DAY] * 9 + [HOUR] * 26 + [5 * MINUTE] * 14:
            clock.now += step
            series.write(bots)
        for age in AGES:
            assert 0.9 * age <= clock.now - past_of(library, "main", age).time <= 1.1 * age


def test_an_unchanged_champion_is_not_duelled():
    today, earlier = ([Champion("Vega", small_bot().champion)] for _ in range(2))
    assert meet(today, earlier, 5.0, seed=0) == Bout(5.0, ["Vega"], changed=False)


def test_a_small_lead_is_not_called_a_win():
    leads = [Bout(0, [], True, destroyed, 40).decisive for destroyed in (50, 70, 20)]
    assert leads == [False, True, True]
