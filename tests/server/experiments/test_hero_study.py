from collections import Counter

from msgspec.structs import replace

from neatrumble_server.bots.from_machine import machine_brain
from neatrumble_server.experiments.hero import Hero, run
from neatrumble_server.experiments.hero_rounds import fight
from neatrumble_server.knowledge.files import examples, load_machine
from neatrumble_server.modes.hero import HERO_TEAM, SWARM_TEAM, HeroMode

SETTINGS = Hero(examples()["hero"], examples()["swarm"])


def test_each_starting_machine_wins_some_rounds():
    hero, swarm = (machine_brain(load_machine(name)) for name in ("hero", "swarm"))
    hero_rounds = [fight(HeroMode(), hero, swarm, seed) for seed in range(80)]
    winners = Counter(hero_round.winner for hero_round in hero_rounds)
    assert min(winners[HERO_TEAM], winners[SWARM_TEAM]) >= 8
    for team in (HERO_TEAM, SWARM_TEAM):
        won = [hero_round.merit(team) for hero_round in hero_rounds if hero_round.winner == team]
        assert min(won) >= max(
            hero_round.merit(team) for hero_round in hero_rounds if hero_round.winner != team
        )


def test_without_evolution_nobody_has_improved():
    measures = run(replace(SETTINGS, generations=0, test_rounds=20), 0).measures
    assert measures["hero_final_wins"] == measures["hero_start_wins"]
    assert measures["swarm_wins_between_finals"] == measures["swarm_start_wins"]
    assert not measures["hero_intervals_apart"]


def test_a_few_generations_strengthen_the_hero():
    measures = run(replace(SETTINGS, generations=4, test_rounds=60, title_laps=3), 0).measures
    assert measures["hero_final_wins"] > measures["hero_start_wins"] + 0.15
