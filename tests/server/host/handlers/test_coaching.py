"""Advice, praise, votes and test fights, through the gateway and with practice on."""

from statistics import median

import pytest

from neatrumble_server.bots.description import teaching
from neatrumble_server.training import bouts
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Anatomy, Ballot, Notice, OwnSquads
from tests.support.hosts import Host, ask, heard, until


@pytest.fixture
def server(tmp_path):
    with Host(tmp_path, source="starter", bots=4, seats=12) as host:
        yield host


def rules(server, person="Clerk"):
    return [[(one.rule, one.fate) for one in bot.advice] for bot in server.status(person).bots]


def test_advice_is_followed_at_once_pinned_withdrawn_and_undone(server):
    ann, bob = server.console("Ann"), server.join("Bob")
    assert ask(ann, requests.Advise("LAY MINES!")).text == 'advised the bots: "lay mines"'
    server.wait(5)
    assert server.status().behaviour["mine"] > 0.3
    assert until(lambda: bob.sliders.advice)["Vega"][0].who == "Ann"
    ask(bob, requests.Advise("lay mines", "Vega", pinned=True))
    ask(bob, requests.Advise("lay mines", "Rigel", withdraw=True))
    assert rules(server)[:3] == [[("lay mines", "pinned")], [], [("lay mines", "on trial")]]
    with pytest.raises(UserError, match="not among the advice"):
        ask(bob, requests.Advise("lay mines", "Rigel", withdraw=True))
    for _ in range(2):
        ask(ann, requests.Undo())
    assert rules(server) == [[("lay mines", "on trial")]] * 4
    assert ask(ann, requests.Undo()).text == 'undid Ann\'s advice "lay mines"'
    assert rules(server) == [[]] * 4


def test_who_taught_what_outlasts_a_crash_a_save_and_an_export(server):
    server.join("Cy").close()
    ask(server.console("Ann"), requests.Advise("go for power-ups", pinned=True))
    ask(server.console("Bob"), requests.Steer({"kill": 0.5}))
    lines = ['Ann advised "go for power-ups" (pinned)', "Bob moved the slider Kill"]
    assert server.crash().status().bots[0].taught == lines
    assert ask(server.admin(), requests.Save("taught")).bots[0].taught == lines
    with server.library() as library:
        copy = library.import_(library.export("taught")[1], name="copy")
        assert teaching(library.load(copy.ref).bots[0]) == lines
    cy = server.join("Cy")
    assert any("go for power-ups" in entry.text for entry in cy.welcome.missed)
    ask(cy, requests.Inspect("Vega"))
    assert heard(cy, Anatomy).origins["go for power-ups"] == "Ann's advice"


def test_a_squads_advice_is_for_its_trainers_alone(server):
    ann, bob, eve = (server.join(name) for name in ("Ann", "Bob", "Eve"))
    ask(ann, requests.FoundSquad("Reds", size=1))
    ask(ann, requests.Invite("Reds", "Bob"))
    ask(ann, requests.Advise("spread out", squad="Reds"))
    heard(bob, Notice, lambda notice: "spread out" in notice.entry.text)
    heard(bob, OwnSquads, lambda own: own.squads and own.squads[0].advice)
    for request in (requests.Advise("close in", "Reds-1"), requests.TestFight(squad="Reds")):
        with pytest.raises(UserError, match="Ann's"):
            ask(eve, request)
    ask(ann, requests.Save("reds", squad="Reds"))
    server.wait(6)
    seen = [
        eve.poll(),
        *(ask(eve, each()) for each in (requests.GetStatus, requests.Browse, requests.ReadLog)),
    ]
    assert "spread out" not in repr(seen)


def test_a_run_of_verdicts_leans_a_dial_which_lasts_and_can_be_undone(server):
    ann, seen = server.console("Ann"), []
    ask(server.admin(), requests.SetPractice(0))
    for _ in range(30):
        server.wait(4)
        seen.append(server.status().bots[0].behaviour["speed"])
        told = ask(ann, requests.Praise("Vega", seen[-1] < median(seen))).text
        if told.endswith("Vega leans to flying slowly"):
            break
    assert [bot.rewards["speed"] for bot in server.status().bots[:2]] == [-0.7, 0]
    assert "Ann's praise moved the slider Move fast" in server.status().bots[0].taught
    assert ask(ann, requests.Undo()).text.startswith("undid Ann's praise")
    assert server.status().bots[0].rewards["speed"] == 0
    assert "leans" not in ask(ann, requests.Praise("Vega")).text


def test_praise_breeds_from_what_is_flying(server):
    live = server.parts.game.find("Vega")
    [scored], [flying] = live.bot.populations, server.parts.game.match.runners[live.seat].members
    ask(server.console("Ann"), requests.Praise("Vega"))
    assert scored.parents[max(scored.population.ids)] == (flying,)


def test_the_species_that_wins_a_vote_breeds_and_the_round_does_not_wait(tmp_path):
    rounds = {"countdown_seconds": 0, "standings_seconds": 1}
    with Host(tmp_path, source="starter", bots=6, winning_score=2, rounds=rounds) as server:
        ann, bob, game = server.join("Ann"), server.join("Bob"), server.parts.game
        ask(server.admin(), requests.SetPractice(0))
        with pytest.raises(UserError, match="no vote is open"):
            ask(ann, requests.Vote("racer"))
        ballot = heard(ann, Ballot)
        assert 2 <= len(ballot.voters) == len(ballot.clips) <= 4
        first, *_, rarest = ballot.voters

        def members():
            return sum(one.size for one in game.shared.species if one.name.startswith(rarest))

        before, number, away = members(), server.status().round.number, game.bots[0]
        away.at_ground = True
        for link, kind in ((ann, first), (ann, rarest.upper()), (bob, rarest)):
            ask(link, requests.Vote(kind))
        heard(bob, Ballot, lambda news: news.voters.get(rarest) == ["Ann", "Bob"])
        assert heard(ann, Notice, lambda n: n.entry.action == "vote").entry.who == "Ann, Bob"
        for live in game.bots:
            live.count_species()
        assert members() > before and server.status().round.number > number
        assert rarest not in away.bot.teachers
        server.wait(2)
        taught = [line for bot in server.crash().status().bots for line in bot.taught]
        assert f"the vote of Ann, Bob favoured its {rarest}s" in taught


def test_a_test_fight_tells_what_the_last_change_did(server, monkeypatch):
    monkeypatch.setattr(bouts, "ROUND_MINUTES", 0.25)
    ann = server.console("Ann")
    even = ask(ann, requests.TestFight("Vega"))
    assert even.text == "Vega against starter@1: too close to call." and even.change is None
    ask(ann, requests.Advise("hold fire", "Vega"))
    tested = ask(ann, requests.TestFight("Vega", rival="Hunter"))
    assert tested.change_verdict == -1 and ", down from" in tested.text
    assert tested.change == 'Ann\'s advice "hold fire" for Vega'


def test_a_bot_at_a_training_ground_takes_no_praise_since_it_would_be_lost(server):
    ann, bob = server.console("Ann"), server.console("Bob")
    ask(ann, requests.VisitGround("Vega"))
    server.wait(1)
    with pytest.raises(UserError, match="Vega is at its training ground"):
        ask(bob, requests.Praise("Vega"))
    ask(ann, requests.VisitGround(None))
    until(lambda: not server.parts.game.find("Vega").at_ground)
    assert ask(bob, requests.Praise("Vega")).text.startswith("praised Vega")


@pytest.mark.parametrize("change", [requests.Advise("lay mines"), requests.Praise("Vega")])
def test_shared_bots_that_are_saved_for_a_load_take_nothing_more(server, change):
    ann, bob = server.console("Ann"), server.console("Bob")
    server.machine.seconds["run_job"] = 1
    load = ann.request(requests.Load("starter-easy", "Vega"))
    until(lambda: server.parts.game.shared.leaving)
    with pytest.raises(UserError, match="being replaced"):
        ask(bob, change)
    load.result()


def test_advice_is_undone_for_a_bot_that_has_been_renamed(server):
    ann = server.console("Ann")
    ask(ann, requests.FoundSquad("Reds", size=2))
    ask(ann, requests.Advise("lay mines", squad="Reds"))
    ask(ann, requests.Advise("spread out", "Reds-1"))
    ask(ann, requests.Rename("Reds-1", "Rex"))
    assert ask(ann, requests.Undo("Reds")).text.endswith('"spread out" for Rex')
    ask(ann, requests.Undo("Reds"))
    assert rules(server, "Ann")[4:] == [[], []]
