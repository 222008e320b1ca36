from itertools import pairwise

import pytest

from neatrumble_server.library.backup import back_up, restore
from neatrumble_server.library.history import History, Mark, Point, Renaming, Sample
from neatrumble_server.library.library import Library
from neatrumble_server.library.thinning import DAY, HOUR, MINUTE

NOW = 20_000 * DAY


@pytest.fixture
def history(library):
    return History(library.database, "Main")


def curve(history, subject):
    return history.curves([subject], since=0, step=0)[subject]


def texts(history, subject):
    return [mark.text for mark in history.marks(subject, since=0)]


def test_a_server_reads_back_its_own_history_even_if_it_was_written_twice(library, history):
    changes = [
        Sample(10, {"a": 1.0, "b": 5.0}),
        Mark(15, "Ann", "one", ["a", "100%"]),
        Sample(20, {"a": 2.0}),
        Mark(25, "Bob", "two", ["ab", "1000"]),
        Sample(70, {"a": 4.0}),
    ]
    history.record(changes)
    history.record(changes)
    History(library.database, "other").record([Sample(30, {"a": 9.0}), Mark(30, "", "no", ["a"])])
    assert curve(history, "a") == [(10, 1), (20, 2), (70, 4)]
    assert history.curves(["a", "c"], since=0, step=60) == {"a": [(10, 1.5), (70, 4)], "c": []}
    assert history.curves(["a"], since=20, step=1) == {"a": [(20, 2), (70, 4)]}
    assert [history.point_at("a", time) for time in (0, 69)] == [Point(10, 1), Point(20, 2)]
    assert history.point_at("c", 69) is None
    assert texts(history, "a") == texts(history, "100%") == ["one"]


def test_a_curve_and_its_marks_follow_a_new_name(history):
    history.record([Sample(10, {"old": 1.0, "new": 7.0}), Mark(11, "Ann", "one", ["x", "old"])])
    changes = [Sample(20, {"old": 2.0}), Renaming("old", "new"), Sample(30, {"new": 3.0})]
    for _ in range(2):
        history.record([*changes, Renaming("new", "new")])
        assert curve(history, "new") == [(10, 1), (20, 2), (30, 3)]
        assert (curve(history, "old"), texts(history, "old")) == ([], [])
        assert texts(history, "new") == texts(history, "x") == ["one"]


def test_history_thins_with_age_and_keeps_its_beginning(library, history):
    ages = {HOUR: MINUTE, DAY: 10 * MINUTE, 7 * DAY: HOUR, 60 * DAY: 6 * HOUR, 300 * DAY: DAY}
    times = sorted(NOW - age + n * step / 2 for age, step in ages.items() for n in range(20))
    history.record(Sample(time, {"a": 1.0}) for time in times)
    history.record(Mark(NOW - 30 * DAY + n, "Ann", f"{n}", ["a"]) for n in range(9))
    history.record([Mark(NOW - 30 * DAY + 9, "Bob", "quiet", ["b"])])
    other = History(library.database, "other")
    other.record(Sample(time, {"a": 1.0}) for time in times[:5])
    history.thin(NOW)
    kept = [point.time for point in curve(history, "a")]
    assert kept[0] == times[0]
    for age, step in (ages | {HOUR: MINUTE / 2}).items():
        near = [time for time in kept if 0 <= time - (NOW - age) < 10 * step]
        assert {later - time for time, later in pairwise(near)} == {step}
    assert (texts(history, "a"), texts(history, "b")) == (["0", "1", "2"], ["quiet"])
    assert len(curve(other, "a")) == 5


def test_a_backup_holds_the_history(library, history, tmp_path):
    history.record([Sample(10, {"a": 1.0}), Mark(15, "Ann", "one", ["a"])])
    back_up(library.database.url, tmp_path / "backup.sqlite")
    with Library(f"sqlite:///{tmp_path / 'new.sqlite'}") as new:
        restore(new.database, tmp_path / "backup.sqlite")
        restored = History(new.database, "main")
        assert (curve(restored, "a"), texts(restored, "a")) == ([(10, 1)], ["one"])
