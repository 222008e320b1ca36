import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_server.bots.tactics import sentences
from neatrumble_server.training.courses.flights import FLYING, SUCCEEDED, WAITING
from neatrumble_server.training.courses.ground import TrainingGround
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.courses import CourseRewards
from neatrumble_shared.errors import UserError
from tests.support.bots import starter
from tests.support.saves import digest_of

BEACON, TURRET = shipped_courses()["beacon"], shipped_courses()["turret"]


def watch(ground, seconds):
    """Return whether each flight that ended was a success."""
    ended, before = [], ground.poses()
    for _ in range(seconds * 5):
        ground.step(12)
        now = ground.poses()
        just = (before.state == FLYING) & (now.state > FLYING) & (before.member == now.member)
        ended += (now.state[just] == SUCCEEDED).tolist()
        before = now
    return ended


def births_since(before, ground):
    pairs = zip(before.member.tolist(), ground.ranking().member.tolist(), strict=True)
    return [(left, child) for left, child in pairs if left != child]


@pytest.fixture
def ground(blank):
    ground = TrainingGround(blank, BEACON, 0)
    watch(ground, 10)
    return ground


def test_the_flights_in_view_improve_within_a_minute_by_breeding_alone(blank):
    before, ground = digest_of([blank]), TrainingGround(blank, BEACON, 1)
    first, _, last = watch(ground, 15), watch(ground, 35), watch(ground, 10)
    assert np.mean(first) < 0.3 and np.mean(last) > 0.6
    assert not ground.has_skills
    assert digest_of([blank]) == before


def test_members_are_ranked_by_just_the_flights_that_were_shown(blank):
    ground = TrainingGround(blank, BEACON, 0)
    ground._give_birth = lambda slot: None
    shown, ranking = watch(ground, 20), ground.ranking()
    assert ranking.flights.sum() == len(shown)
    assert (ranking.success * ranking.flights).sum() == pytest.approx(sum(shown))


def test_a_weak_member_leaves_and_fitter_ones_breed(ground):
    ranks = []
    for _ in range(150):
        before = ground.ranking()
        fitness = dict(zip(before.member.tolist(), before.fitness, strict=True))
        ground.step(4)
        for left, child in births_since(before, ground):
            members = left, ground.parents(child)[0]
            ranks.append([np.nanmean(before.fitness < fitness[member]) for member in members])
    left, parents = np.mean(ranks, axis=0)
    assert len(ranks) > 20 and left < 0.1 and parents > 0.3


def test_a_slider_ranks_the_members_anew_without_a_flight(ground):
    ground.steer(dict.fromkeys(ground.course.rewards.__struct_fields__, 0.0) | {"speed": -1.0})
    ranking = ground.ranking()
    flown = [slot for slot in ranking.order if ranking.flights[slot]]
    speeds = [ground.tallies(ranking.member[slot])["speed"] for slot in flown]
    assert speeds == sorted(speeds) and len(set(speeds)) > 20
    with pytest.raises(UserError, match="did you mean 'haste'"):
        ground.steer({"hast": 1})


def test_people_remove_a_member_and_breed_from_another(ground):
    ranking = ground.ranking()
    best, chosen = ranking.member[ranking.order[:2]].tolist()
    ground.remove(best)
    [(left, child)] = births_since(ranking, ground)
    assert left == best and ground.poses().state[ranking.order[0]] == WAITING
    ranking = ground.ranking()
    ground.breed_from(chosen)
    assert [ground.parents(new) for _, new in births_since(ranking, ground)] == [(chosen,)] * 6
    assert len(ground.thoughts(child)[0].values) == len(ground.brain(child).genomes[0].nodes)
    with pytest.raises(UserError, match="has left"):
        ground.breed_from(best)


def test_the_same_members_go_on_when_the_course_is_edited(ground):
    members = ground.ranking().member.tolist()
    ground.set_course(
        replace(
            TURRET,
            walls=shipped_courses()["behind-the-wall"].walls,
            opponents=(replace(TURRET.opponents[0], x=400),),
        )
    )
    assert ground.ranking().member.tolist() == members and not ground.ranking().flights.any()
    watch(ground, 1)
    assert "range.ahead" in ground.brain(members[0]).layout.modules[0].sensors
    assert len(ground.surroundings(0).opponents) == 1 and len(ground.surroundings(0).shots) > 0


def test_a_draft_that_gets_its_name_is_kept_once(blank):
    ground = TrainingGround(blank, replace(BEACON, name="untitled"), 0)
    while not ground.passed:
        ground.rush()
    assert ground.best_flight().success and ground.last_flights()
    ground.set_course(replace(ground.course, description="The same", rewards=CourseRewards(1)))
    watch(ground, 12)
    flights = ground.ranking().flights.sum()
    ground.set_course(replace(ground.course, name="mine"))
    assert ground.ranking().flights.sum() == flights > 0
    assert [course.name for course in ground.result().courses] == ["mine"]


def test_a_trained_bot_evolves_tactics_in_view_and_its_skills_stay():
    bot = starter()
    ground = TrainingGround(bot, BEACON, 1)
    first, _, last = watch(ground, 20), watch(ground, 60), watch(ground, 10)
    trained = ground.result()
    assert np.mean(last) > max(np.mean(first), 0.6)
    assert "go to the beacon" in sentences(trained.champion.tactics)
    assert trained.skills.hours == bot.skills.hours
