import pytest

from neatrumble_server.arena.damage import hurt
from neatrumble_server.arena.state import NOBODY
from neatrumble_server.bots.match import Match
from neatrumble_shared.events import ROUND_WON
from neatrumble_shared.rules import ROCKET, TICK_RATE
from neatrumble_shared.scenarios import (
    ATTACKERS,
    COUNTDOWN,
    DEFENDERS,
    FIGHT,
    STANDINGS,
    Scenario,
)
from tests.support.stage import Stage


def staged(**rules):
    stage = Stage()
    stage.match.set_scenario(Scenario(**{"standings_seconds": 1} | rules))
    return stage


def scores(stage):
    return stage.arena.teams["score"][1:3].tolist()


def flying(stage, team):
    ships = stage.arena.ships
    return (ships["alive"] & (ships["team"] == team)).nonzero()[0].tolist()


def destroy(stage, *seats):
    for seat in seats:
        hurt(stage.arena, seat, 1000.0, NOBODY, 0, NOBODY)
    stage.run(1)


@pytest.mark.parametrize("goal", ["kills", "team_kills", "elimination"])
def test_scores_stand_through_the_standings_and_a_countdown_follows(goal):
    stage = staged(goal=goal, winning_score=1, countdown_seconds=1)
    stage.run(TICK_RATE)
    winner = stage.ship(300, 500, weapon=ROCKET, team=1)
    stage.ship(500, 500, team=2)
    stage.tap(winner, fire_x=1)
    stage.run(30)
    assert (stage.world.phase, stage.world.winning_team, stage[winner].score) == (STANDINGS, 1, 1)
    assert [e.other for e in stage.match.take_events() if e.kind == ROUND_WON] == [1]
    stage.run(TICK_RATE)
    assert (stage.world.phase, stage.world.round_number, stage[winner].score) == (COUNTDOWN, 1, 0)
    assert (scores(stage), stage.arena.teams[1].rounds) == ([0, 0], 1)
    assert stage.arena.ships["alive"].sum() == 2
    stage.run(TICK_RATE)
    assert stage.world.phase == FIGHT


def test_nothing_moves_fires_or_is_tallied_in_a_countdown():
    match = Match(4, 0, Scenario(countdown_seconds=2))
    person, _ = match.add_person(), match.add_pilot("hunter")
    match.step(1)
    before, ships = match.arena.ships.copy(), match.arena.ships
    ships[person].move_x = ships[person].fire_x = 1
    match.step(2 * TICK_RATE - 1)
    assert all((ships[name] == before[name]).all() for name in ("x", "y", "protection"))
    assert not (match.arena.worlds[0].shots or match.arena.tallies.any())
    assert match.recordings[person].seconds < 0.1
    match.step(1)
    assert ships[person].vx > 0 and match.arena.worlds[0].shots == 1


def test_a_ship_that_destroys_itself_is_a_point_for_the_other_team():
    stage = staged(goal="team_kills")
    destroy(stage, stage.ship(300, 500, team=1))
    assert scores(stage) == [0, 1]


@pytest.mark.parametrize(("losers", "winner"), [((1,), 2), ((2,), 1), ((1, 2), 0), ((), 0)])
def test_when_time_runs_out_the_team_ahead_wins(losers, winner):
    stage = staged(goal="team_kills", winning_score=9, round_seconds=1)
    destroy(stage, *(stage.ship(300 * team, 500, team=team) for team in losers))
    stage.run(TICK_RATE)
    assert (stage.world.phase, stage.world.winning_team) == (STANDINGS, winner)


def test_teams_that_reach_the_score_together_fight_on():
    stage = staged(goal="team_kills", winning_score=1)
    one, two, other = (stage.ship(300 * n, 500, team=t) for n, t in enumerate((1, 2, 2), 1))
    destroy(stage, one, two)
    assert stage.world.phase == FIGHT
    destroy(stage, other)
    assert stage.world.winning_team == 1


def test_elimination_tells_the_highest_teams_apart():
    stage = staged(goal="elimination")
    seats = [stage.ship(30 * team, 500 + team, team=team) for team in (1, 60, 64)]
    destroy(stage, seats[0])
    assert stage.world.phase == FIGHT
    destroy(stage, seats[1])
    assert stage.world.winning_team == 64


def test_a_parked_ship_sits_out_every_round():
    stage = staged(goal="team_kills", round_seconds=0.5, countdown_seconds=0.5)
    stage.ship(300, 500, team=1, alive=False, parked=True)
    stage.run(5 * TICK_RATE)
    assert (stage.world.round_number, flying(stage, 1)) == (2, [])


def besieged(defenders, attackers, **rules):
    stage = staged(goal="waves", lives=2, **rules)
    for team, count in ((DEFENDERS, defenders), (ATTACKERS, attackers)):
        for _ in range(count):
            stage.match.add_person(team=team)
    return stage


def test_each_wave_is_larger_and_reinforcements_take_the_seats_of_the_fallen():
    stage, waves = besieged(2, 5, winning_score=3), []
    for _ in range(4):
        stage.run(7 * TICK_RATE)
        waves.append((stage.world.wave, scores(stage), len(flying(stage, ATTACKERS))))
        destroy(stage, *flying(stage, ATTACKERS))
    assert waves == [(1, [4, 2], 2), (2, [4, 4], 4), (3, [4, 6], 5), (3, [4, 1], 1)]
    assert (stage.world.phase, stage.world.winning_team) == (STANDINGS, DEFENDERS)


def test_defenders_come_back_until_their_lives_are_spent():
    stage = besieged(1, 1)
    for left in (1, 0):
        stage.run(6 * TICK_RATE)
        destroy(stage, *flying(stage, DEFENDERS))
        assert scores(stage) == [left, 1]
    assert (stage.world.phase, stage.world.winning_team) == (STANDINGS, ATTACKERS)


def test_a_wave_waits_for_a_defender_who_is_away_but_not_for_one_who_has_left():
    stage = besieged(1, 3)
    stage.run(2 * TICK_RATE)
    destroy(stage, *flying(stage, ATTACKERS))
    stage[0].alive, stage[0].parked = False, True
    stage.run(20 * TICK_RATE)
    assert (stage.world.wave, flying(stage, ATTACKERS), stage.world.round_number) == (2, [], 0)
    stage.match.remove(0)
    stage.run(1)
    assert stage.world.wave == 1


def test_the_first_wave_waits_for_a_newcomer_to_fly():
    stage = besieged(1, 3)
    stage[0].newcomer = True
    stage.run(5 * TICK_RATE)
    assert flying(stage, ATTACKERS) == []
    stage.hold(0, move_x=1)
    stage.run(2 * TICK_RATE)
    assert len(flying(stage, ATTACKERS)) == 1


def test_a_newcomer_who_cannot_be_hurt_neither_saves_a_team_nor_loses_for_it():
    stage = staged(goal="elimination")
    hero, bot = stage.ship(300, 500, team=1, newcomer=True), stage.ship(600, 500, team=2)
    stage.ship(0, 0, team=1, alive=False, parked=True)
    stage.ship(900, 500, team=2, newcomer=True)
    stage.run(1)
    assert (stage.world.phase, scores(stage)) == (FIGHT, [1, 2])
    stage.tap(hero, move_x=1)
    destroy(stage, bot)
    assert (stage.world.phase, stage.world.winning_team) == (STANDINGS, 1)
