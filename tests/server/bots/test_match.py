import numpy as np
import pytest
from pytest import approx

from neatrumble_server.arena.state import BRAIN
from neatrumble_server.arena.tally import DAMAGE, PRAISE, SECONDS
from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.bots.factory import blank_bot, clone_bot, found_bot
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import Recipe, paper_recipe
from neatrumble_server.neat.genome import BIAS, build_genome
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import Layout, Module
from neatrumble_shared.rewards import PAPER_REWARDS
from neatrumble_shared.sensors import nearest
from tests.support.bots import small_bot
from tests.support.stage import Stage

EPISODE = 8 * 60


def wired(module, **biases):
    links = [(BIAS, name.replace("_", "."), weight) for name, weight in biases.items()]
    return build_genome(module.inputs, output_nodes(module), links)


def flown(match, seat, episodes):
    members = []
    for _ in range(episodes):
        members.append(match.runners[seat].members[0])
        match.step(EPISODE)
    return members


def test_three_modules_each_set_their_control_in_their_own_frame():
    move = Module("move", ("move",), nearest("wall", 1, "cartesian"), "directions", "ship")
    shoot = Module("shoot", ("shoot",), nearest("ship", 2, "polar"), "stick", "target")
    mine = Module("mine", ("mine",), ("self.shield",), frame="world")
    genomes = wired(move, move_90=1), wired(shoot, shoot_x=3), wired(mine, mine=0.6)
    stage = Stage()
    seat = stage.ship(1000, 1000, Brain(Layout((move, shoot, mine)), genomes), hx=0, hy=1)
    stage.ship(1000, 800)
    stage.run(1)
    controls = [stage[seat][name] for name in ("move_x", "move_y", "fire_x", "fire_y", "mine")]
    assert controls == approx([-1, 0, 0, -1, True])


def test_paper_bot_flies_each_network_in_turn_with_a_birth_every_40_seconds():
    match = Match(16, seed=1, watched=False)
    bot = blank_bot("Vega", paper_recipe("single", "iterative"), PAPER_REWARDS, 1)
    seat = match.add_bot(bot)
    assert flown(match, seat, 20) == list(range(20))
    assert (bot.births, len(bot.populations[0].population)) == (4, 20)
    [genome] = match.runners[seat].brain.genomes
    assert (len(genome.inputs), len(genome.outputs)) == (18, 18)


def test_greedy_flies_the_untried_then_mostly_the_best():
    bot = small_bot(birth_seconds=3600, shortlist=0)
    match = Match(16, seed=1, watched=False)
    seat = match.add_bot(bot)
    assert sorted(flown(match, seat, 16)) == list(range(16))
    bot.populations[0].live[5, DAMAGE] = 1e9
    match.step(EPISODE)
    assert flown(match, seat, 300).count(5) / 300 == approx(0.75 + 0.25 / 16, abs=0.08)


def test_late_hit_belongs_to_the_genome_that_fired():
    module = Module("gun", ("shoot",), ("ship1.seen",), frame="world")
    recipe = Recipe(Layout((module,)), "iterative", episode_seconds=1, birth_seconds=3600)
    bot = found_bot("Vega", recipe, {}, 0, [[wired(module, shoot_x=1), *[wired(module)] * 3]])
    stage = Stage()
    seat = stage.ship(100, 1000, pilot=None, person=False)
    stage[seat].pilot = BRAIN
    stage.match.replace_bot(seat, bot)
    stage.ship(1100, 1000, shield=1000, full_shield=1000)
    stage.run(4 * 60)
    assert bot.populations[0].live[:, DAMAGE].tolist() == [7, 0, 0, 0]
    assert bot.populations[0].live[0, SECONDS] == approx(1)


def test_clones_never_fly_the_same_genome():
    match, bot = Match(16, seed=1), small_bot()
    for seed in range(10):
        match.add_bot(clone_bot(bot, f"Clone {seed}", seed))
    for _ in range(60):
        match.step(200)
        assert len({runner.brain.genomes[0].digest for runner in match.runners.values()}) == 10


def test_sliders_move_one_bot_or_all_even_before_they_spawn():
    match = Match(16, seed=1)
    a, b = (match.add_bot(small_bot(seed)) for seed in range(2))
    match.steer({"speed": -1})
    match.steer({"speed": 0.5, "fire": 1}, [b])
    match.step(5)
    assert [match.bots[seat].rewards["speed"] for seat in (a, b)] == [-1, 0.5]


def test_scolded_genome_makes_way_and_praised_one_leads():
    match, bot = Match(16, seed=1), small_bot(birth_seconds=3600)
    seat = match.add_bot(bot)
    flown(match, seat, 18)
    [scored], [scolded] = bot.populations, match.runners[seat].members
    match.praise(seat, -1)
    assert match.runners[seat].members != [scolded]
    [praised] = match.runners[seat].members
    match.praise(seat, 1)
    assert scored.ranking()[0] == scored.slot_of(praised)
    match.remove(seat)
    for _ in range(100):
        bot.give_birth()
        scored.practice[scored.untried_slots(), SECONDS] = 8
    assert scored.slot_of(scolded) is None and scored.slot_of(praised) is not None


def test_praise_is_capped_and_does_not_outlast_a_move_of_the_sliders():
    match, bot = Match(16, seed=1), small_bot()
    seat = match.add_bot(bot)
    for _ in range(5):
        match.praise(seat, 1)
    match.steer({"fire": 0})
    assert bot.populations[0].live[:, PRAISE].sum() == 1
    match.steer({"fire": -1})
    assert not bot.populations[0].live[:, PRAISE].any()


def test_episode_spent_dead_counts_for_nothing():
    match, bot = Match(16, seed=1), small_bot()
    match.arena.ships[match.add_bot(bot)].respawn_wait = 10**6
    match.step(3 * EPISODE)
    assert not bot.populations[0].live.any()


def test_seats_come_and_go_while_the_game_runs():
    match, rng = Match(4, seed=1), np.random.default_rng(0)
    seats = [match.add_bot(small_bot()), match.add_person(), *map(match.add_pilot, ["ace"] * 2)]
    with pytest.raises(UserError, match="all 4 seats"):
        match.add_person()
    for turn in range(40):
        match.step(int(rng.integers(300)))
        seat = int(rng.choice(seats))
        bot = match.bots.get(seat)
        match.remove(seat)
        assert bot is None or bot.populations[0].engaged == []
        assert seat not in match.arena.shots["owner"][: match.arena.worlds[0].shots]
        assert (match.add_bot(small_bot(turn)) if turn % 2 else match.add_person()) == seat
        assert min(match.behaviour().values()) >= 0


def test_behaviour_is_a_rate_over_the_last_five_seconds():
    module = Module("gun", ("shoot",), ("ship1.seen",))
    gunner = found_bot("Vega", Recipe(Layout((module,))), {}, 0, [[wired(module, shoot_x=9)] * 4])
    match = Match(16, seed=1)
    match.add_bot(gunner)
    match.step(13 * 60)
    assert match.behaviour()["fire"] == approx(1 / 0.15, rel=0.04)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Module("m", ("move",), ("ship1.neer",)), "did you mean 'ship1.near'"),
        (lambda: Module("m", (), ("ship1.near",)), "sets no control"),
        (lambda: Module("m", ("move",), ("ship1.near",) * 2), "twice"),
        (lambda: Layout(tuple(Module(n, ("move",), ("self.vx",)) for n in "ab")), "more than one"),
    ],
)
def test_bad_layout_is_refused(make, message):
    with pytest.raises(UserError, match=message):
        make()


def test_a_child_born_live_knows_its_parents_for_as_long_as_it_stays():
    bot = blank_bot("Vega", Recipe(), PAPER_REWARDS, 1)
    scored = bot.populations[0]
    for _ in range(30):
        members, child = set(scored.population.ids), scored.population.next_id
        scored.live[:, SECONDS] += 1  # as if all had flown
        bot.give_birth()
        assert scored.parents[child] and members.issuperset(scored.parents[child])
    assert set(scored.population.ids).issuperset(scored.parents)
