"""Ways in which people's work was once lost or spoiled, where two features meet."""

import sqlite3

import pytest
from msgspec.structs import replace

from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.database import sqlite_url
from neatrumble_server.library.library import Library
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Zone
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.util.outputs import default_library
from neatrumble_shared.wire import requests
from tests.server.library.test_soundness import spoil_weights
from tests.support.courses import NEAR_BEACON
from tests.support.hosts import Host, ask, until
from tests.support.saves import digest_of

DRAWN = replace(NEAR_BEACON, name="untitled")


def live_bot(server, name):
    return server.parts.game.find(name).bot


def digest(server, *names):
    return digest_of(live_bot(server, name) for name in names)


def freeze(server):
    """So that bots change only as the test says."""
    for request in (requests.SetPace(0), requests.SetPractice(0)):
        ask(server.admin(), request)


def names(server):
    return [bot.name for bot in server.status().bots]


def pass_course(link, bot, course):
    ask(link, requests.VisitGround(bot))
    ask(link, requests.SetCourse(course))
    done = ask(link, requests.SetGroundPace("fast"))
    until(lambda: ask(link, requests.ListGrounds()).grounds[0].status.pace == "stop")
    return done.text


def course_of(link, bot):
    ask(link, requests.VisitGround(bot))
    [course] = [
        g.status.course for g in ask(link, requests.ListGrounds()).grounds if g.status.bot == bot
    ]
    return course


def test_a_taught_bot_can_be_saved_after_its_first_lesson(tmp_path):
    with Host(tmp_path, bots=0) as server:
        ann = server.join("Ann")
        ann.show_flying()
        ask(ann, requests.Teach("Echo"))
        taught = live_bot(server, "Echo").recipe.layout
        server.finish_lesson()
        assert live_bot(server, "Echo").recipe.layout != taught  # it has gained senses
        assert ask(ann, requests.Save("echo", bot="Echo")).digest == digest(server, "Echo")


@pytest.mark.parametrize("spoiled", ["Reds-1", "Rigel"])
def test_an_unsound_bot_costs_nobody_else_anything_and_is_kept_as_it_last_was(server, spoiled):
    freeze(server)
    ask(server.console("Ann"), requests.FoundSquad("Reds", "beginning", 1))
    sound = digest(server, spoiled)
    spoil_weights(live_bot(server, spoiled))
    live_bot(server, "Vega").births = 77
    server.skip(40)
    assert server.status().trouble is None and f"{spoiled} cannot be saved" in server.log
    server.crash()
    assert (live_bot(server, "Vega").births, digest(server, spoiled)) == (77, sound)


def test_an_unsound_bot_can_be_removed_and_had_back(server):
    ann = server.console("Ann")
    freeze(server)
    ask(ann, requests.FoundSquad("Reds", "beginning", 1))
    ask(ann, requests.Praise("Reds-1"))
    sound = digest(server, "Reds-1")
    spoil_weights(live_bot(server, "Reds-1"))
    ask(ann, requests.Disband("Reds"))
    ask(ann, requests.FoundSquad(save="Reds"))
    assert digest(server, "Reds-1") == sound


def test_at_the_ground_the_chosen_bot_trains_and_the_others_keep_what_they_are(server):
    ann = server.console("Ann")
    freeze(server)
    ask(ann, requests.FoundSquad("Reds", "beginning", 3))
    ask(ann, requests.Load("starter-easy", "Reds-2"))
    others, chosen = digest(server, "Reds-1", "Reds-2"), digest(server, "Reds-3")
    told = pass_course(ann, "Reds-3", DRAWN)
    assert digest(server, "Reds-1", "Reds-2") == others and digest(server, "Reds-3") != chosen
    ask(ann, requests.Load(f"{told.rpartition(' ')[2]}/Reds-3", "Reds-3"))
    assert digest(server, "Reds-3") == chosen


def test_a_trainers_save_does_not_stand_in_for_the_owners(server):
    ann, bob = server.console("Ann"), server.console("Bob")
    ask(ann, requests.FoundSquad("Reds", "beginning", 1))
    ask(ann, requests.Steer({"kill": 0.3}, squad="Reds"))
    ask(ann, requests.Invite("Reds", "Bob"))
    ask(bob, requests.Save("Bob's copy", squad="Reds"))
    ask(ann, requests.Disband("Reds"))
    ask(ann, requests.FoundSquad(save="Reds"))
    assert server.status("Ann").squads[0].rewards["kill"] == 0.3


@pytest.mark.parametrize("trouble", [Host.fill_disk, Host.lock_database])
def test_what_cannot_be_stored_says_so_and_is_stored_once_it_can(server, trouble):
    ann, admin = server.console("Ann"), server.admin()
    server.console("Eve")
    ask(ann, requests.FoundSquad("Reds", "beginning", 1))
    trouble(server)
    answers = [
        ask(admin, requests.Kick("Eve", ban=True)),
        ask(admin, requests.NewPageKey()),
        ask(admin, requests.SetCodes("new code")),
        ask(ann, requests.FoundSquad("Blues", "beginning", 1)),
        ask(ann, requests.Steer({"kill": 0.3}, squad="Reds")),
    ]
    assert all("not stored yet" in repr(answer) for answer in answers)
    with pytest.raises(UserError, match="cannot be used"):
        ask(ann, requests.Disband("Reds"))
    server.mend()
    server.wait(4)
    assert not ask(admin, requests.Lock(False)).unstored
    server.kill()
    admin = server.start(code=None).admin()
    assert ask(admin, requests.ListBans()).names == ["Eve"]
    assert ask(admin, requests.GetPage()).page == answers[1].page
    squads = ask(server.console("Ann", code="new code"), requests.GetStatus()).squads
    assert [(s.name, s.rewards["kill"]) for s in squads] == [("Reds", 0.3), ("Blues", 0.1)]


def test_a_rescue_goes_elsewhere_if_the_data_folder_has_no_room(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocked = default_library().with_name("rescue.sqlite")
    Library(sqlite_url(blocked)).close()
    blocked.write_bytes(blocked.read_bytes()[:1000])  # as a full disk leaves it
    server.fill_disk()
    with pytest.raises(UserError, match="get the bots with") as failure:
        server.stop()
    with Library(str(failure.value).split('"')[1]) as rescued:
        assert len(rescued.load("rescued").bots) == 3


@pytest.mark.parametrize(
    "change",
    [
        requests.Teach("Reds-1"),
        requests.Load("starter-easy", "Reds-1"),
        requests.Load("starter-easy"),
    ],
)
def test_a_confirmed_change_of_bots_outlasts_a_kill(server, change):
    ann = server.join("Ann")
    ann.show_flying()
    freeze(server)
    ask(ann, requests.FoundSquad("Reds", "beginning", 1))
    before = digest(server, *names(server))
    ask(ann, change)
    after = digest(server, *names(server))
    server.crash()
    assert before != after == digest(server, *names(server))


def test_a_drawn_course_stays_with_its_bot(server):
    ann = server.console("Ann")
    bot = ask(ann, requests.AddBot(preset="default")).text
    for name in ("Vega", bot):
        ask(ann, requests.VisitGround(name))
        ask(ann, requests.SetCourse(DRAWN))
    ann = server.crash().console("Ann")
    assert course_of(ann, "Vega") == course_of(ann, bot) == DRAWN
    kept = ask(server.console("Bob"), requests.Load("beginning")).text.rpartition(" ")[2]
    assert course_of(ann, "Vega") == DRAWN
    assert course_of(ann, ask(ann, requests.AddBot(save=f"{kept}/{bot}")).text) == DRAWN
    kept = server.restart(afresh=True).split("keeps the earlier bots in ")[1].split()[0]
    ann = server.console("Ann")
    assert course_of(ann, ask(ann, requests.AddBot(save=f"{kept}/Vega")).text) == DRAWN


def test_every_drawn_course_that_is_passed_is_kept(server):
    ann = server.console("Ann")
    drawn = [replace(DRAWN, beacon=Zone(700, 700, radius)) for radius in (200, 190)]
    for course in drawn:
        pass_course(ann, "Vega", course)
    ask(ann, requests.Save("vega", bot="Vega"))
    with server.library() as library:
        kept = library.load("vega").bots[0].courses
    assert [course.beacon for course in kept] == [course.beacon for course in drawn]


@pytest.mark.parametrize("other", ["club squads", "club hero"])
def test_the_autosaves_of_two_servers_never_meet(tmp_path, other):
    options = {"source": "blank", "hero": {"swarm": 2}}
    with Host(tmp_path, name="club", bots=2, **options) as club:
        ask(club.console("Ann"), requests.Adopt("Rigel"))
        for mode in ("hero", "free"):
            ask(club.admin(), requests.SetMode(mode))
        with Host(tmp_path, name=other, **options) as second:
            assert len(names(second)) == 10


def test_a_squad_never_gets_the_bots_of_an_earlier_namesake(server):
    ann, bob = server.console("Ann"), server.console("Bob")
    ask(ann, requests.FoundSquad("Reds", "starter-easy", 1))
    ask(ann, requests.Disband("Reds"))
    with sqlite3.connect(server.path) as database:  # it has room for a record, and no more
        database.execute(
            "CREATE TRIGGER no_room BEFORE INSERT ON saves BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
    ask(bob, requests.FoundSquad("Reds", "beginning", 1))
    server.wait(2)
    server.kill()
    database.execute("DROP TRIGGER no_room")
    database.close()
    assert not any(bot.lessons for bot in server.start().status().bots)


def test_a_new_squad_or_bot_does_not_inherit_the_curve_of_a_namesake(server):
    def subjects():
        server.wait(1.5)
        return set(server.parts.store.history.strengths)

    def replace_all(owner):
        ask(owner, requests.FoundSquad("Reds", "starter-easy", 1))
        ask(owner, requests.AddBot("Nova", "starter-easy"))
        found = subjects()
        ask(owner, requests.Disband("Reds"))
        ask(owner, requests.Remove("Nova"))
        return found - {"free/group"}

    first, second = replace_all(server.console("Ann")), replace_all(server.console("Bob"))
    assert len(first) == len(second) == 3 and not first & second


@pytest.mark.parametrize("back", [requests.Load("beginning"), requests.RollBack(5)])
def test_a_saved_game_comes_back_whole_though_one_of_its_bots_was_adopted(server, back):
    server.skip(10)
    ask(server.console("Ann"), requests.Adopt("Vega"))
    ask(server.admin(), back)
    assert [bot.owner for bot in server.status().bots] == [None, None, None, "Ann"]


def test_a_squad_rolls_back_as_the_shared_bots_do(server):
    def state():
        return digest(server, "Reds-1"), server.status("Ann").squads[0].rewards["kill"]

    def spoil():
        server.skip(10)
        ask(ann, requests.Load("starter-easy", "Reds-1"))
        ask(ann, requests.Steer({"kill": -1}, squad="Reds"))

    ann, bob = server.console("Ann"), server.console("Bob")
    freeze(server)
    ask(ann, requests.FoundSquad("Reds", "beginning", 1))
    before, shared = state(), digest(server, "Vega", "Rigel", "Altair")
    with server.library() as library:
        [first] = [one for one in autosaves_in(library) if one.private]
        branch = library.branch(first.ref, "twig")
        spoil()
        Autosaves(library, first.name.removeprefix("auto:")).roll_back(first.version)
    server.skip(35)
    assert state() == before
    ask(ann, requests.Pull(branch.ref))

    spoil()
    ask(ann, requests.Invite("Reds", "Bob"))
    with pytest.raises(UserError, match="only they can"):
        ask(bob, requests.RollBack(5, "Reds"))
    kept = ask(ann, requests.RollBack(5, "Reds")).text.rpartition(" ")[2]
    assert state() == before and digest(server, "Vega", "Rigel", "Altair") == shared
    assert ask(ann, requests.Pull(kept)).save.rewards["kill"] == -1

    ask(ann, requests.Disband("Reds"))
    with server.library() as library:
        assert not any(one.private for one in autosaves_in(library))


def autosaves_in(library):
    with library.database.connect() as connection:
        keys = connection.exec_driver_sql("SELECT DISTINCT key FROM saves").scalars().all()
    return [one for key in keys if key.startswith("auto:") for one in library.saves(key)]


def test_nobody_can_save_over_the_name_of_a_squad_that_was_put_away(server):
    ann, bob = server.console("Ann"), server.console("Bob")
    ask(ann, requests.FoundSquad("Blues", "beginning", 1))
    ask(ann, requests.Steer({"kill": 0.3}, squad="Blues"))
    ask(ann, requests.Disband("Blues"))
    taken = [ask(bob, requests.Save("Blues")), ask(bob, requests.Branch("beginning", "blues"))]
    ask(ann, requests.FoundSquad(save="Blues"))
    assert server.status("Ann").squads[0].rewards["kill"] == 0.3
    assert [save.ref for save in taken] == ["Blues (2)@1", "Blues (2)@2"]


def test_only_those_who_may_load_can_undo_a_load(server):
    ann, bob = server.console("Ann"), server.console("Bob")
    ask(ann, requests.FoundSquad("Reds", "beginning", 1))
    ask(ann, requests.Invite("Reds", "Bob"))
    ask(ann, requests.Load("starter-easy", "Reds-1"))
    with pytest.raises(UserError, match="only they can"):
        ask(bob, requests.Undo("Reds"))
    assert "undid Ann's load" in ask(ann, requests.Undo("Reds")).text


def test_a_load_can_be_undone_after_its_bot_is_renamed(server):
    ann = server.console("Ann")
    freeze(server)
    ask(ann, requests.FoundSquad("Reds", "beginning", 2))
    before = digest(server, "Reds-1", "Reds-2")
    ask(ann, requests.Load("starter-easy", "Reds-1"))
    ask(ann, requests.Rename("Reds-1", "Ace of mine"))
    ask(ann, requests.Undo("Reds"))
    assert digest(server, *server.status().squads[0].bots) == before
    assert server.status().squads[0].bots == ["Ace of mine", "Reds-2"]


def test_a_new_blank_bot_starts_from_the_default_sliders(server):
    ann = server.console("Ann")
    ask(ann, requests.Steer({"speed": -0.9}))
    ask(ann, requests.VisitGround(ask(ann, requests.AddBot(preset="default")).text))
    assert server.status().bots[-1].rewards == DEFAULT_REWARDS


def test_people_come_before_sparring_partners_and_bots(server):
    eve = server.console("Eve")
    for _ in range(5):
        ask(eve, requests.AddPartner("turret"))
    assert server.join("Ann").welcome
    for partner in server.status().partners:
        ask(eve, requests.Remove(partner))
    for _ in range(3):
        ask(eve, requests.AddBot())
    with pytest.raises(UserError, match="seats are for people"):
        ask(eve, requests.AddBot())
    ask(server.admin(), requests.AddBot())


def test_sparring_partners_make_way_for_a_squad_and_for_a_change_of_mode(server):
    eve, admin = server.console("Eve"), server.admin()
    for _ in range(5):
        ask(eve, requests.AddPartner("turret"))
    ask(server.console("Ann"), requests.FoundSquad("Reds", "beginning", 2))
    assert len(server.status().partners) == 3
    ask(admin, requests.SetMode("hero"))
    server.join("Bob")
    ask(admin, requests.SetMode("free"))
    assert (len(names(server)), len(server.status().partners)) == (5, 2)


def test_undoing_a_load_brings_back_the_curves_of_the_bots_that_it_sent_away(server):
    def curves():
        return {live.name: live.meta.curve for live in server.parts.game.bots}

    ann = server.console("Ann")
    ask(ann, requests.AddBot("Nova", "beginning"))
    before = curves()
    ask(ann, requests.Load("beginning"))
    ask(ann, requests.Undo())
    assert curves() == before


@pytest.mark.parametrize(
    ("bot", "change"),
    [
        ("Vega", requests.SetCourse(DRAWN)),
        ("Reds-1", requests.SetCourse(DRAWN)),
        ("Reds-1", requests.Steer({"kill": 0.3}, squad="Reds")),
    ],
)
def test_a_change_that_is_too_late_for_a_leaving_bots_save_is_not_confirmed(server, bot, change):
    ann, window = server.console("Ann"), server.console("Ann")
    ask(ann, requests.FoundSquad("Reds", "beginning", 1))
    ask(window, requests.VisitGround(bot))
    server.machine.seconds["run_job"] = 2.0
    removal = ann.request(requests.Remove(bot))
    server.wait(1)
    with pytest.raises(UserError, match="being replaced"):
        ask(window, change)
    assert ask(window, requests.Steer({"kill": 0.3})).text
    assert removal.result().text.startswith(f"removed {bot}")
