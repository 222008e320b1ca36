"""The cup, through the gateway."""

import pytest

from benchmarks.cup import trained
from neatrumble_server.host.background import cup_runner
from neatrumble_server.host.cup_records import START, StoredSquad
from neatrumble_server.training import bouts
from neatrumble_shared import cups
from neatrumble_shared.cups import Plan
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests as r
from neatrumble_shared.wire.messages import ChallengeNews
from neatrumble_shared.wire.results import CupStep
from tests.support.hosts import Host, ask, heard, until


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(cup_runner, "_TEST_ROUNDS", 2)
    monkeypatch.setattr(cup_runner, "_PAIR_ROUNDS", (8, 8))
    monkeypatch.setattr(bouts, "ROUND_MINUTES", 0.5)
    with Host(tmp_path, bots=0, challenges={"round_seconds": 5}) as host:
        yield host


def entered(server, *names, **terms):
    ask(server.admin(), r.OpenCup(**terms))
    links = [server.console(name) for name in names]
    for link, name in zip(links, names, strict=True):
        ask(link, r.EnterCup(f"{name}s"))
    return links


def settled(link):
    return until(lambda: (own := ask(link, r.GetCup()).mine).training is None and own)


def train(link, hours, *against, **more):
    ask(link, r.TrainInCup(Plan(hours, against, **more)))
    return settled(link)


def closed(server):
    ask(admin := server.admin(), r.CloseCup())
    return until(lambda: (cup := ask(admin, r.GetCup())).phase == "over" and cup)


def head(server, name):
    competition = server.parts.competition
    return competition.squads[competition.named(name).key()].bot


def test_the_trained_squad_wins_and_then_all_is_laid_open(server):
    ann, bob = entered(server, "Ann", "Bob", arena_hours=3)
    watcher = server.join("Cy")
    train(ann, 2, "turret")
    own = train(ann, 0.25, "Turret", "hunter", rewards={"Kill": 0.37}, advice=("Go for powerups",))
    assert own.steps[2].plan == '0.25 h against turret + hunter, kill +0.37, "go for power-ups"'
    assert "against turret" in own.steps[1].tested and len(own.curve) == 3
    for stranger in (bob, server.admin(), watcher):
        seen = repr([ask(stranger, r.GetCup()), ask(stranger, r.ReadLog()), stranger.poll()])
        assert not any(secret in seen for secret in ("turret", "0.37", "power-ups"))
    assert len(ask(ann, r.WatchEntrant("Anns")).clips) == 2
    assert len(ask(server.admin(), r.WatchEntrant("Anns")).clips) == 1
    with pytest.raises(UserError, match="admin"):
        ask(bob, r.WatchEntrant("Anns"))
    cup = closed(server)
    assert [row.name for row in cup.table] == ["Anns", "Bobs"] and cup.winners[0].owner == "Ann"
    assert heard(watcher, ChallengeNews, lambda news: news.stage).board.playing.challenger == "Anns"
    bob = server.crash().console("Bob")
    again = until(lambda: (seen := ask(bob, r.GetCup())).phase == "over" and seen)
    assert (again.table, again.entrants[0].steps) == (cup.table, own.steps)
    with server.library() as library:
        info, [bot] = library.load(cup.entrants[0].save)
    assert "against turret" in info.note and not info.private and bot.rewards["kill"] == 0.37


def test_nobody_spends_more_than_the_budget_and_going_back_returns_nothing(server):
    [ann] = entered(server, "Ann", arena_hours=1)
    first, second = (ann.request(r.TrainInCup(Plan(0.5, ("turret",)))) for _ in range(2))
    first.result()
    with pytest.raises(UserError, match="still training"):
        second.result()
    settled(ann)
    ask(ann, r.GoBackInCup(0))
    with pytest.raises(UserError, match=r"Anns has 0\.5 left"):
        train(ann, 0.75, "ace")
    own = train(ann, 0.5, "step 1")
    assert (own.spent, own.steps[2].parent) == (1, 0)
    assert head(server, "Anns").practised <= 0.5 * 36_000
    with pytest.raises(UserError, match="has 0 left"):
        ask(ann, r.BeginInCup(example="duellist"))


def test_a_crash_in_a_step_loses_nothing_and_changes_nothing(server):
    ann, bob = entered(server, "Ann", "Bob")
    train(bob, 0.25, "hunter")
    train(bob, 0.25, "self")
    train(ann, 0.25, "hunter")
    server.machine.seconds["lesson"] = 60
    ask(ann, r.TrainInCup(Plan(0.25, ("self",))))
    wanted = head(server, "Bobs").champion.digests
    own = settled(server.crash().console("Ann"))
    assert (own.spent, len(own.steps)) == (0.5, 3)
    assert head(server, "Anns").champion.digests == wanted


def test_mistakes_cost_nothing(server):
    ann, bob = entered(server, "Ann", "Bob")
    with server.library() as library:
        library.save("ringer", library.load("starter").bots)
    for link, request, why in (
        (ann, r.TrainInCup(Plan(1, ("ringer",))), "unknown opponent"),
        (ann, r.TrainInCup(Plan(1, ("ace",), advice=("dance",))), "not advice"),
        (ann, r.TrainInCup(Plan(1, course="teacher")), "no course"),
        (ann, r.TrainInCup(Plan(1, ("ace",), rewards={"sped": 1})), "did you mean"),
        (ann, r.BeginInCup("oops = ["), "TOML"),
        (ann, r.TrainInCup(Plan(1)), "somebody to fight"),
        (ann, r.EnterCup("Again"), "in the cup already"),
        (ann, r.InviteToCup("Bob"), "another squad"),
        (ann, r.GoBackInCup(1), "only steps 0 to 0"),
        (bob, r.CloseCup(), "admin"),
        (server.console("Cy"), r.EnterCup("anns"), "taken"),
        (server.console("Cy"), r.TrainInCup(Plan(1)), "enter one first"),
        (server.admin(), r.OpenCup(), "not over yet"),
    ):
        with pytest.raises(UserError, match=why):
            ask(link, request)
    assert ask(ann, r.GetCup()).mine.spent == 0


def test_friends_share_a_squad_a_head_start_costs_and_the_teacher_gives_a_course(server):
    [ann], cy = entered(server, "Ann"), server.join("Cy")
    ask(ann, r.InviteToCup("Cy"))
    ask(server.admin(), r.GiveCourse("beacon"))
    assert train(cy, 2, course="teacher").steps[1].plan == "2 h on the course beacon, passed"
    cy.show_flying(20)
    assert "Cy's flying" in ask(cy, r.BeginInCup()).text
    ask(ann, r.BeginInCup(example="duellist"))
    assert ask(cy, r.GetCup()).mine.spent == 1 + 2 * 8 * cups.HEAD_START_SHARE
    assert head(server, "Anns").skills.layout.modules[0].states


def test_a_cup_closes_on_time_and_may_start_from_a_level(server):
    [ann] = entered(server, "Ann", start="starter", minutes=1)
    with pytest.raises(UserError, match="everybody begins from starter"):
        ask(ann, r.BeginInCup(example="duellist"))
    server.skip(61)
    with pytest.raises(UserError, match="has closed"):
        train(ann, 1, "ace")
    assert until(lambda: ask(ann, r.GetCup()).table)[0].name == "Anns"


def test_a_built_in_rival_trains_by_its_plan_and_beating_it_earns_a_medal(server, monkeypatch):
    plans = (Plan(0.25, ("ace",), rewards={"fire": -1.0}), Plan(0.25, ("turret", "self")))
    monkeypatch.setattr(cups, "RIVALS", (cups.Rival("Idler", plans, 5),))
    [ann] = entered(server, "Ann", rival=0)
    ask(ann, r.BeginInCup(example="duellist"))
    rival = closed(server).entrants[0]
    assert [step.plan for step in rival.steps[1:]] == [str(plan) for plan in plans]
    with server.library() as library:
        assert library.load(rival.save).bots[0].champion.digests == trained(plans, 5).digests
    assert ask(ann, r.GetCup()).medal in cups.MEDALS


def test_a_crash_never_leaves_a_step_without_its_bot(server):
    [ann], bob = entered(server, "Ann"), server.console("Bob")
    ask(ann, r.TrainInCup(Plan(0.25, ("turret",))))
    until(lambda: server.parts.competition.training)
    server.machine.seconds["run_job"] = 2
    until(lambda: ask(ann, r.GetCup()).mine.training == 1)
    server.wait(1)  # its bot is being packed, so the next write waits behind that
    ask(bob, r.EnterCup("Bobs"))
    server.crash()
    assert len(closed(server).entrants[0].steps) == 2


def test_a_full_cup_of_long_plans_is_stored_and_the_next_forgets_it(server):
    links = entered(server, *(f"Pupil {number}" for number in range(cups.MAX_ENTRANTS)))
    competition = server.parts.competition
    start = competition.squads[START]
    for entry in competition.cup.entries:
        for number in range(1, cups.MAX_STEPS + 1):
            step = CupStep(number, number - 1, "as long as a step with eight rules " * 32)
            competition.add_step(entry, step, start, StoredSquad(b""))
        entry.at = 0
    assert not ask(links[0], r.GoBackInCup(0)).unstored
    assert ask(server.crash().console("Pupil 31"), r.GetCup()).mine.steps == entry.steps
    server.parts.competition.cup.phase = "over"
    ask(server.admin(), r.OpenCup())
    assert not server.machine.service.journal.recall("cup-step")


def test_a_squads_save_does_not_hide_a_private_one_of_that_name(server):
    entered(server, "Ann")
    ask(bob := server.console("Bob"), r.FoundSquad("Blues", size=1))
    ask(bob, r.Save("cup 1 Anns", squad="Blues"))
    assert closed(server).entrants[0].save == "cup 1 Anns (2)@1"


def test_an_admin_takes_a_squad_out_once_nobody_is_training_with_it(server):
    (ann, bob), admin = entered(server, "Ann", "Bob", arena_hours=1), server.admin()
    train(ann, 0.25, "turret")
    with pytest.raises(UserError, match="admin"):
        ask(bob, r.RemoveEntrant("Anns"))
    ask(bob, r.TrainInCup(Plan(0.25, ("Anns",))))
    with pytest.raises(UserError, match="wait for that to end"):
        ask(admin, r.RemoveEntrant("Anns"))
    settled(bob)
    ask(admin, r.RemoveEntrant("anns"))
    assert len(server.crash().machine.service.journal.recall("cup-step", CupStep)) == 1
    assert [row.name for row in closed(server).table] == ["Bobs"]
