from neatrumble_server.bots.strength import MatchUp
from neatrumble_server.host.views.away import story
from neatrumble_server.page.scene import Flier, Group
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire.results import Entry


def group(name, owner=None, **strengths):
    bots = [
        Flier(bot, bot, dict.fromkeys(SCRIPTED_PILOTS, MatchUp(10 * strength - 1, 9)), 0.0)
        for bot, strength in strengths.items()
    ]
    return Group(name, name, bots, owner)


def told(groups, before, *log):
    entries = [Entry(0, *line.split(" ", 2)) for line in log]
    return [f"{entry.who} {entry.text}" for entry in story(groups, before, entries, 1)]


def test_a_long_absence_takes_three_lines_and_restarts_are_no_news():
    log = [" stop stopped", " start main resumed", "Bob steer set speed to -1.00"] * 10
    log += ["Ann load loaded ann@1; what it replaced is in auto:main@3", "Cy join joined"]
    log += ["Ann save saved the bots as ann@2", "Cy kick kicked Bob"]
    before = {"all": 0.8, "Vega": 0.7, "Mira": 0.9}
    assert told([group("all", Vega=4.4, Mira=2.0)], before, *log) == [
        "the strength of the bots went from 0.8 to 3.2 (Vega went from 0.7 to 4.4)",
        "Ann loaded ann@1, after 10 more changes by Bob",
        "Cy kicked Bob, after 1 other event by Ann",
    ]
    assert told([], {}, *log[:2]) == []


def test_only_a_real_change_of_strength_is_told():
    before = {"all": 3.0, "Vega": 1.0, "Mira": 5.0, "Owls": 4.0, "Hoot": 4.0}
    assert told([group("all", Vega=1.05, Mira=5.1)], before) == []
    assert told([group("all", Vega=1.4, Mira=4.8), group("Owls", "Ann", Hoot=2)], before) == [
        "the strength of Vega went from 1.0 to 1.4; of Owls went from 4.0 to 2.0"
    ]
    assert told([group("all", Vega=2)], {}) == ["the strength of the bots came to 2.0"]
