import pytest
from pytest import approx

from neatrumble_server.bots.match import Match
from neatrumble_shared.map_files import load_map, shipped_maps
from neatrumble_shared.maps import OPEN, Map, Wall, Zone
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import STANDINGS, Scenario
from neatrumble_shared.sensors import HILL_SENSORS
from tests.support.stage import Stage

X = Y = OPEN.hill.x


@pytest.fixture
def stage():
    stage = Stage()
    stage.match.set_scenario(Scenario(3, "hill", standings_seconds=1))
    return stage


@pytest.mark.parametrize(
    ("teams", "holder"), [((), 0), ((1,), 1), ((1, 2), 0), ((1, 2, 2), 2), ((0, 3), 0)]
)
def test_the_team_with_more_ships_on_the_hill_scores(stage, teams, holder):
    for place, team in enumerate(teams):
        stage.ship(X + 80 * place, Y, team=team)
    stage.ship(X, Y + 241, team=1)
    stage.run(2 * TICK_RATE)
    assert stage.world.hill_holder == holder
    assert stage.arena.teams["score"][1:3].tolist() == [2 * (holder == 1), 2 * (holder == 2)]


def test_a_ship_holds_the_hill_once_its_protection_ends_and_then_wins(stage):
    seat = stage.ship(X, Y, team=2, protection=2 * TICK_RATE)
    stage.run(5 * TICK_RATE - 2)
    assert stage.world.phase != STANDINGS
    stage.run(2)
    assert (stage.world.phase, stage.world.winning_team) == (STANDINGS, 2)
    assert stage.tally(seat)["hill"] == approx(3, abs=0.1)
    assert stage.tally(seat)["alone"] == approx(2, abs=0.1)


def test_ships_sense_the_hill_and_who_holds_it(stage):
    holder, rival = stage.ship(X + 120, Y, team=1), stage.ship(X, Y - 1000, team=2)
    stage.run(1)
    assert stage.sense(holder, *HILL_SENSORS) == approx([1, 1, -0.5, 0])
    assert stage.sense(rival, *HILL_SENSORS, "hill.dy") == approx([0, -1, 0, 1, 1])


def test_in_other_modes_there_is_no_hill_to_sense_or_be_paid_for():
    stage = Stage()
    seat = stage.ship(X + 120, Y, team=1)
    stage.run(TICK_RATE)
    assert stage.sense(seat, *HILL_SENSORS, "hill.seen", "hill.distance") == [0, 0, 0, 0, 0, 1]
    assert stage.tally(seat)["hill"] == 0


TRAP = Map(
    "trap",
    asteroids=0,
    walls=(Wall(800, 800, 1500, 800), Wall(1500, 800, 1500, 1500), Wall(1500, 1500, 800, 1500)),
    hill=Zone(1150, 1150, 150),
)


@pytest.mark.parametrize("map", [*map(load_map, shipped_maps()), TRAP], ids=lambda map: map.name)
def test_scripted_pilots_find_the_hill_and_stay_on_it(map):
    match = Match(8, 1, Scenario(goal="hill", map=map), watched=False)
    for pilot in ("hunter", "ace", "veteran", "orbiter") * 2:
        match.add_pilot(pilot, team=1)
    match.step(20 * TICK_RATE)
    ships, near = match.arena.ships, False
    for _ in range(10):  # an asteroid may be passing
        match.step(TICK_RATE)
        near |= (ships["x"] - map.hill.x) ** 2 + (ships["y"] - map.hill.y) ** 2 < map.hill.radius**2
    assert near.all()
    assert match.arena.teams[1].score >= 15
