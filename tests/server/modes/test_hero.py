from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.modes.hero import HERO_TEAM, SWARM_TEAM, HeroMode
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import DOUBLE, LASER


def with_swarm(mode):
    match = Match(16, 3)
    match.set_scenario(mode.scenario())
    for bot in mode.first_bots(Recipe(), DEFAULT_REWARDS, 0)[1:]:
        match.add_bot(bot, **mode.loadout())
    return match


def test_sides_are_fitted_out_as_the_mode_says():
    match = with_swarm(HeroMode())
    match.add_bot(
        HeroMode().first_bots(Recipe(), DEFAULT_REWARDS, 0)[0], **HeroMode().loadout(hero=True)
    )
    match.step(1)
    ships = [(ship.team, ship.shield, ship.weapon) for ship in match.arena.ships if ship.alive]
    assert ships == [(SWARM_TEAM, 50, LASER)] * 8 + [(HERO_TEAM, 500, DOUBLE)]


def test_an_idle_person_loses_the_round_and_flies_again_in_the_next():
    mode = HeroMode(round_seconds=600)
    match = with_swarm(mode)
    seat, world = match.add_person(**mode.loadout(hero=True)), match.arena.worlds[0]
    world.stop_at_round = 1
    match.step(600 * 60)
    assert world.winning_team == SWARM_TEAM
    world.stop_at_round = -1
    match.step(1)
    assert match.arena.ships[seat].shield == 500
    assert match.arena.ships["alive"].sum() == 9


def test_a_round_that_runs_out_of_time_is_drawn():
    mode = HeroMode(hero_shield=100, round_seconds=5)
    match = with_swarm(mode)
    match.add_person(**mode.loadout(hero=True))
    match.step(5 * 60)
    assert (match.arena.worlds[0].round_number, match.arena.worlds[0].winning_team) == (1, 0)
