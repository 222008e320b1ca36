"""What is private stays its owner's, and goes with a squad only when an admin hands it over."""

import pytest
from msgspec.structs import replace

from neatrumble_server.bots.stored import store
from neatrumble_shared.courses import CourseRewards
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import GroundRanking, GroundState
from tests.support.courses import NEAR_BEACON
from tests.support.hosts import Host, ask, heard, until
from tests.support.saves import small_bot


@pytest.fixture
def ann(server):
    """Who has a squad with a secret."""
    ask(link := server.console("Ann"), requests.FoundSquad("Reds", "beginning", 1))
    ask(link, requests.Steer({"kill": 0.3}, squad="Reds"))
    return link


def test_a_private_save_does_not_become_what_new_bots_start_from(tmp_path):
    server = Host(tmp_path, source="club", bots=1)
    with server.library() as library:
        library.save("club", [small_bot()])
    with server:
        ann = server.console("Ann")
        ask(server.admin(), requests.Delete("club"))
        ask(ann, requests.FoundSquad("Reds", "starter-easy", 1))
        ask(ann, requests.Save("club", squad="Reds"))
        with pytest.raises(UserError, match="private"):
            ask(server.console("Eve"), requests.AddBot())


@pytest.mark.parametrize("with_room", [True, False])
def test_a_ban_puts_the_owners_squads_away_for_them(server, ann, with_room):
    if not with_room:
        server.fill_disk()
    ask(admin := server.admin(), requests.Kick("Ann", ban=True))
    server.mend()
    server.wait(0 if with_room else 5)
    assert [bot.name for bot in server.status().bots] == ["Vega", "Rigel", "Altair"]
    ask(admin, requests.Unban("Ann"))
    ask(server.console("Ann"), requests.FoundSquad(save="Reds"))
    assert server.status("Ann").squads[0].rewards["kill"] == 0.3


def test_a_stranger_at_a_squads_ground_sees_neither_its_sliders_nor_what_they_score(server, ann):
    ann, eve = server.join("Ann"), server.join("Eve", admin=True)
    ask(ann, requests.VisitGround("Reds"))
    ask(ann, requests.SetCourse(replace(NEAR_BEACON, seconds=2.0)))
    ask(ann, requests.SteerCourse({"haste": 0.77}))
    ask(eve, requests.VisitGround("Reds"))
    ask(ann, requests.SetGroundPace("watch"))
    heard(ann, GroundRanking, lambda told: told.ranking and told.ranking[0].fitness is not None)
    told = eve.poll()
    courses = [one.status.course for one in told if isinstance(one, GroundState)]
    courses += [one.status.course for one in ask(eve, requests.ListGrounds()).grounds]
    assert {course.rewards for course in courses} == {CourseRewards()}
    ranked = [r for one in told if isinstance(one, GroundRanking) for r in one.ranking]
    assert ranked and {r.fitness for r in ranked} == {None}
    assert ask(ann, requests.ListGrounds()).grounds[0].status.course.rewards.haste == 0.77


def test_a_released_bot_takes_no_private_course_sliders_along(server, ann):
    ask(ann, requests.VisitGround("Reds"))
    ask(ann, requests.SetCourse(NEAR_BEACON))
    ask(ann, requests.SteerCourse({"haste": 0.77}))
    ask(ann, requests.SetGroundPace("fast"))
    until(lambda: ask(ann, requests.ListGrounds()).grounds[0].status.pace == "stop")  # it passed
    ask(ann, requests.Adopt("Reds-1", keep=False))
    ask(server.admin(), requests.Save("released", bot="Reds-1"))
    with server.library() as library:
        [bot], [own] = (library.load(name).bots for name in ("released", "Reds"))
    assert (bot.draft, [course.rewards for course in bot.courses]) == (None, [CourseRewards()])
    assert own.draft.rewards.haste == own.courses[0].rewards.haste == 0.77


def test_an_admin_hands_a_squad_over_with_its_autosaves(server, ann):
    for name in ("Bob", "Eve"):
        server.console(name)
    ask(server.admin(), requests.Kick("Eve", ban=True))
    with pytest.raises(UserError, match="Eve is banned"):
        ask(server.admin(), requests.HandOver("Reds", "Eve"))
    [autosave] = ask(ann, requests.Browse(squad="Reds")).saves
    told = ask(server.admin(), requests.HandOver("reds", "bob")).text
    assert told == "handed the squad Reds over to Bob; the squad as it was is saved as Reds@1"
    ann, bob = server.crash().console("Ann"), server.console("Bob")
    assert server.status("Ann").squads[0].rewards is None
    assert server.status("Bob").squads[0].rewards["kill"] == 0.3
    ask(bob, requests.Pull(autosave.ref))
    ask(ann, requests.Pull("Reds"))
    for link, ref in ((ann, autosave.ref), (bob, "Reds")):
        with pytest.raises(UserError, match=r"private|that you can open"):
            ask(link, requests.Pull(ref))
    assert ask(bob, requests.Disband("Reds")).text.endswith("is saved as Reds (2)@1")


def test_the_earlier_champions_of_a_released_bot_do_not_tell_its_sliders(server, ann):
    def tells():
        return "0.73125" in repr(store(server.parts.game.find("Reds-1").bot))

    ask(ann, requests.Steer({"kill": 0.73125}, squad="Reds"))
    until(lambda: server.skip(5) or server.parts.game.find("Reds-1").bot.evolved_hours)
    assert tells()
    ask(ann, requests.Adopt("Reds-1", keep=False))
    assert not tells()


def test_a_squad_from_an_imported_save_is_put_away_for_whom_it_was_handed_to(server):
    with server.library() as library:
        library.save("Reds", [small_bot()], private=True)
    admin, bob = server.admin(), server.console("Bob")
    ask(admin, requests.FoundSquad(save="Reds"))
    ask(admin, requests.HandOver("Reds", "Bob"))
    told = ask(admin, requests.Disband("Reds")).text
    assert ask(bob, requests.Pull(told.partition("saved as ")[2])).save.private
