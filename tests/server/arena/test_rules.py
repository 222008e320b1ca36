"""Each rule of the arena, acted out with the numbers of the manual."""

import math

import pytest
from pytest import approx

from neatrumble_shared.events import KILLED, ROUND_WON
from neatrumble_shared.flight import fly
from neatrumble_shared.rules import DOUBLE, LASER, ROCKET, TRIPLE
from tests.support.stage import Stage


@pytest.fixture
def stage():
    return Stage()


def test_ship_flies_as_the_client_predicts(stage):
    seat = stage.ship(500, 500)
    stage.hold(seat, move_x=-0.3, move_y=0.6)
    stage.run(90)
    state = (500, 500, 0, 0, 1, 0)
    for _ in range(90):
        state = fly(*state, -0.3, 0.6)
    assert [stage[seat][name] for name in ("x", "y", "vx", "vy", "hx", "hy")] == approx(state)


def test_thrust_is_capped_and_heading_turns_six_radians_a_second(stage):
    seat = stage.ship(1000, 100)
    stage.hold(seat, move_y=5)
    stage.run(10)
    assert math.atan2(stage[seat].hy, stage[seat].hx) == approx(1.0)
    stage.run(290)
    assert stage[seat].vy == approx(320 * (1 - 0.9 / 60))


def test_wall_mirrors_a_ship_unharmed(stage):
    seat = stage.ship(26, 500, vx=-300)
    stage.run(1)
    assert (stage[seat].x, stage[seat].vx, stage[seat].shield) == approx((24, 295.5, 100))


def test_equal_ships_swap_velocities_unharmed(stage):
    a, b = stage.ship(500, 500, vx=200), stage.ship(550, 500)
    stage.run(1)
    assert (stage[a].vx, stage[b].vx, stage[b].shield) == approx((0, 197, 100))
    assert stage[b].x - stage[a].x == approx(48)


@pytest.mark.parametrize(("weapon", "shots"), [(LASER, 7), (DOUBLE, 14), (TRIPLE, 12), (ROCKET, 2)])
def test_shots_in_a_second(stage, weapon, shots):
    seat = stage.ship(100, 500, weapon=weapon)
    stage.hold(seat, fire_x=1)
    stage.run(60)
    assert len(stage.shots) == stage.tally(seat)["shots"] == shots


def test_double_is_parallel_and_triple_spreads(stage):
    stage.tap(stage.ship(100, 500, weapon=DOUBLE, vy=100), fire_x=1)
    stage.tap(stage.ship(100, 900, weapon=TRIPLE), fire_x=1)
    assert stage.shots["y"][:2] == approx([492, 508])
    angles = [math.degrees(math.atan2(shot.vy, shot.vx)) for shot in stage.shots]
    assert angles == approx([0, 0, -2.5, 0, 2.5])


def test_half_a_stick_holds_fire(stage):
    stage.tap(stage.ship(100, 500), fire_x=0.5)
    assert len(stage.shots) == 0


def test_seventh_laser_kills_and_scores(stage):
    shooter, victim = stage.ship(300, 500), stage.ship(500, 500)
    for left in (105, 85, 65, 45, 25, 5):
        stage.tap(shooter, fire_x=1)
        stage.run(30)
        assert stage[victim].shield + stage[victim].hull == left
    assert stage[victim].radius == 20
    stage.tap(shooter, fire_x=1)
    stage.run(30)
    assert not stage[victim].alive
    assert (stage[shooter].score, stage[victim].score) == (1, 0)
    dealt, taken = stage.tally(shooter), stage.tally(victim)
    assert (dealt["damage"], dealt["landed"], dealt["kill"]) == (7, 7, 1)
    assert (taken["shield_hit"], taken["shield_down"], taken["death"]) == (5, 1, 1)
    [death] = (event for event in stage.match.take_events() if event.kind == KILLED)
    assert (death.seat, death.other) == (victim, shooter)


def test_shield_recharges_after_its_delay_and_hull_never(stage):
    seat = stage.ship(500, 500, shield=0, hull=5, recharge_wait=150)
    stage.run(149)
    assert stage[seat].shield == 0
    stage.run(60)
    assert (stage[seat].shield, stage[seat].hull) == approx((50, 5))


def test_dead_ship_loses_its_shots_and_returns_protected(stage):
    victim = stage.ship(500, 500, shield=0, hull=1, weapon=DOUBLE)
    stage.tap(victim, fire_y=1, mine=True)
    stage.tap(stage.ship(530, 450), fire_x=-0.5, fire_y=0.85)
    while stage[victim].alive:
        stage.run(1)
    assert len(stage.shots) == 0
    stage.run(299)
    assert not stage[victim].alive
    stage.run(1)
    assert (stage[victim].alive, stage[victim].weapon, stage[victim].protection) == (True, 0, 240)
    stage.tap(victim, mine=True)
    assert stage[victim].protection == 0


def test_protected_ship_takes_no_damage(stage):
    shooter, victim = stage.ship(300, 500, weapon=ROCKET), stage.ship(500, 500, protection=240)
    stage.tap(shooter, fire_x=1)
    stage.run(30)
    assert (stage[victim].shield, stage.tally(shooter)["damage"]) == (100, 0)


def test_blast_falls_off_pushes_and_hurts_its_owner(stage):
    seat = stage.ship(78, 500, weapon=ROCKET)
    stage.hold(seat, fire_x=-1)
    while stage[seat].shield == 100:
        stage.run(1)
    [blast] = stage.match.take_events()[-1:]
    damage = 150 * (1 - (78 - blast.x) / 128)
    assert (stage[seat].shield, stage[seat].vx) == approx((100 - damage, damage / 2))


def test_own_mine_is_a_suicide_when_it_expires(stage):
    seat = stage.ship(500, 500)
    stage.tap(seat, mine=True)
    assert stage.shots[0].x == approx(500 - 42 - 63 / 60, abs=0.1)
    stage.run(800)
    stage[seat].x = stage.shots[0].x + 10
    stage.run(100)
    assert (stage[seat].score, stage.tally(seat)["suicide"], stage[seat].lost) == (-1, 1, 1)


def test_asteroid_hurts_by_its_mass_and_the_closing_speed(stage):
    seat = stage.ship(500, 500, vx=200)
    stage.asteroid(621, 500, 96)
    stage.run(1)
    assert stage[seat].shield == approx(100 - 0.007 * 48 * 197)
    assert stage.tally(seat)["asteroid"] == 1


def test_shot_pushes_an_asteroid(stage):
    asteroid = stage.asteroid(700, 500, 32)
    stage.tap(stage.ship(500, 500), fire_x=1)
    stage.run(16)
    assert asteroid.vx == approx(2 * 640 * 0.5 / 16.5, rel=0.02)


def test_powerups_come_at_five_seconds_and_ten_after_a_pickup():
    stage = Stage(powerups=True)
    seat = stage.ship(30, 30)
    stage.run(299)
    assert stage.world.powerup_weapon == 0
    stage.run(1)
    weapon = stage.world.powerup_weapon
    stage[seat].x, stage[seat].y = stage.world.powerup_x, stage.world.powerup_y
    stage.run(1)
    assert stage[seat].weapon == weapon != LASER
    stage[seat].x = stage[seat].y = 30
    stage.run(599)
    assert stage.world.powerup_weapon == 0
    stage.run(1)
    assert stage.world.powerup_weapon != 0


def test_team_mates_cannot_hurt_each_other(stage):
    shooter = stage.ship(300, 500, team=1, weapon=ROCKET)
    mate, enemy = stage.ship(450, 500, team=1), stage.ship(520, 500, team=2)
    stage.tap(shooter, fire_x=1)
    stage.run(30)
    assert (stage[mate].shield, stage[enemy].alive) == (100, False)


@pytest.mark.parametrize(("side", "lost"), [(0, 0), (1, 1)])
def test_only_the_other_side_makes_a_duel_loss(stage, side, lost):
    shooter, victim = stage.ship(300, 500, weapon=ROCKET), stage.ship(500, 500, side=side)
    stage.tap(shooter, fire_x=1)
    stage.run(30)
    assert (stage[victim].deaths, stage[victim].lost) == (1, lost)


def test_winning_score_ends_the_round_and_resets_scores():
    stage = Stage(winning_score=3)
    winner = stage.ship(300, 500, weapon=ROCKET, score=2)
    stage.ship(500, 500, score=1)
    stage.tap(winner, fire_x=1)
    stage.run(30)
    assert [e.seat for e in stage.match.take_events() if e.kind == ROUND_WON] == [winner]
    assert (stage.world.round_number, stage.arena.ships["score"].any()) == (1, False)


@pytest.mark.parametrize("tick", [2**31 - 30, 2**32 - 30, 2**32 * 60 // 1000 - 30])
def test_play_goes_on_where_a_32_bit_clock_would_wrap(stage, tick):
    stage.world.tick = tick
    stage.ship(300, 500, "turret")
    victim = stage.ship(500, 500)
    stage.run(120)
    assert (stage.match.tick, stage[victim].alive) == (tick + 120, False)
