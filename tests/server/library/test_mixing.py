import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.tactics import sentences
from neatrumble_server.library.cutting import cut_genome
from neatrumble_server.library.mixing import members, mix
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.network import Network
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.trainer import train
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import TEMPERAMENTS
from neatrumble_shared.sensors import SENSORS
from neatrumble_shared.wire.requests import MixPart
from tests.support.bots import skilled_bot, starter, tactics
from tests.support.saves import digest_of, small_bot

_SENSED = np.random.default_rng(0).uniform(-1, 1, (6, len(SENSORS)))
_MOMENTS = [dict(zip(SENSORS, moment, strict=True)) for moment in _SENSED]


def conduct(genomes, control):
    """What some networks do with one control over a few moments, so that memory counts too."""
    [genome] = [g for g in genomes if any(name.startswith(control) for name in g.outputs)]
    network, wanted = Network(genome), [name.startswith(control) for name in genome.outputs]
    return [network([now[name] for name in genome.inputs])[wanted].tolist() for now in _MOMENTS]


def ranked(bot, module=0):
    scored = bot.populations[module]
    return [scored.population.genomes[slot] for slot in scored.ranking()]


def mixed(library, bots, *parts):
    for name, bot in bots.items():
        library.save(name, [bot])
    [bot] = library.load(mix(library, "mixed", parts).ref).bots
    return bot


def one_module(**fields):
    return {"modules": [{"name": "pilot", "controls": ["move", "shoot"], **fields}]}


@given(seed=st.integers(0, 10**6), kept=st.sampled_from(["move", "shoot", "mine"]))
def test_a_cut_network_gives_the_outputs_that_it_gave_before(seed, kept):
    genome = small_bot(seed, size=2, growth=40).populations[0].population.genomes[0]
    cut = cut_genome(genome, tuple(name for name in genome.outputs if name.startswith(kept)))
    assert conduct([Genome.from_bytes(cut.to_bytes())], kept) == conduct([genome], kept)


def test_one_saves_move_population_joins_anothers_shoot_population(library):
    ann, bob = small_bot(1, preset="paper"), small_bot(2, preset="paper")
    bot = mixed(library, {"ann": ann, "bob": bob}, MixPart("ann", "move"), MixPart("bob", "Shoot"))
    assert bot.recipe == ann.recipe
    for module, parent in enumerate((ann, bob)):
        assert [g.digest for g in ranked(bot, module)] == [g.digest for g in ranked(parent, module)]
        assert bot.champion.genomes[module].digest == parent.champion.genomes[module].digest
    assert library.info("mixed").parents == ["ann@1", "bob@1"]


@pytest.mark.parametrize("layouts", [("single", "single"), ("modular", "single")])
def test_joined_champions_act_as_each_parents_did_whatever_the_sliders(home, layouts):
    ann, bob = (small_bot(seed, growth=20, layout=name) for seed, name in enumerate(layouts))
    bot = mixed(home, {"ann": ann, "bob": bob}, MixPart("ann", "move"), MixPart("bob", "shoot"))
    assert [m.controls for m in bot.recipe.layout.modules] == [("move", "mine"), ("shoot",)]
    for rewards in ({}, TEMPERAMENTS["sniper"]):
        for each in (bot, ann, bob):
            each.steer(rewards)
        for control, parent in (("move", ann), ("mine", ann), ("shoot", bob)):
            assert conduct(bot.champion.genomes, control) == conduct(
                parent.champion.genomes, control
            )


def test_a_part_gives_the_champion_of_its_own_rewards(home):
    ann, bob = small_bot(1), small_bot(2)
    bob.steer(TEMPERAMENTS["sniper"])
    bot = mixed(home, {"ann": ann, "bob": bob}, MixPart("ann", "move"), MixPart("bob", "shoot"))
    assert bot.rewards == ann.rewards
    assert conduct(bot.champion.genomes, "shoot") == conduct(bob.champion.genomes, "shoot")


def test_a_bot_cut_in_two_flies_exactly_as_it_did_whole(home):
    ann = small_bot(1, growth=30)
    bot = mixed(home, {"ann": ann}, MixPart("ann", "shoot"))
    assert len(bot.populations) == 2
    before, after = (fly(Rollout([b.champion, "ace", "hunter"], 30, 1)) for b in (ann, bot))
    assert (before.tallies == after.tallies).all()


def test_a_blend_takes_the_best_of_each_and_the_better_champion(home):
    ann, bob = small_bot(1, size=6), small_bot(2, size=6)
    bot = mixed(home, {"ann": ann, "bob": bob}, MixPart("ann"), MixPart("bob"))
    expected = [g.digest for b in (ann, bob) for g in (*b.champion.genomes, *ranked(b)[:2])]
    population = bot.populations[0].population
    assert sorted(genome.digest for genome in population.genomes) == sorted(expected)
    assert len(set(population.species)) == 2
    assert bot.champion.genomes[0].digest == bob.champion.genomes[0].digest


def test_populations_with_different_sensors_blend_and_behave_as_before(home):
    ann = small_bot(1, growth=9, layout=one_module(sensors=["ship1.near", "self.vx"]))
    bob = small_bot(2, growth=9, layout=one_module(sensors=["self.vx", "wall1.px"]))
    bot = mixed(
        home, {"ann": ann, "bob": bob}, MixPart("ann", ranks=[1]), MixPart("bob", ranks=[1])
    )
    assert bot.recipe.layout.modules[0].sensors == ("ship1.near", "self.vx", "wall1.px")
    for parent, genome in zip((ann, bob), bot.populations[0].population.genomes, strict=False):
        before, after = (
            fly(Rollout([Brain(layout, (flown,)), "ace"], 10, 1)).tallies
            for layout, flown in (
                (parent.recipe.layout, ranked(parent)[0]),
                (bot.recipe.layout, genome),
            )
        )
        assert before == pytest.approx(after)


def test_a_single_network_blends_with_a_modular_bot(home):
    ann, bob = small_bot(1), small_bot(2, layout="modular")
    bot = mixed(home, {"ann": ann, "bob": bob}, MixPart("ann"), MixPart("bob"))
    shooting = [conduct([genome], "shoot") for genome in ranked(bot, 1)]
    assert conduct(ranked(ann)[:1], "shoot") in shooting
    assert conduct(ranked(bob, 1)[:1], "shoot") in shooting


def test_a_hand_picked_bot_holds_only_the_picks(home):
    ann, bob = small_bot(1, size=6), small_bot(2, size=6)
    bot = mixed(
        home, {"ann": ann, "bob": bob}, MixPart("ann", ranks=[4, 2]), MixPart("bob", ranks=[5])
    )
    picks = [members(ann)[1].digest, members(ann)[3].digest, members(bob)[4].digest]
    assert sorted(member.digest for member in members(bot)) == sorted(2 * picks)
    assert {entry.genomes[0].digest for entry in bot.archive} == {picks[0]}


def test_rank_zero_picks_the_champion(home):
    ann = small_bot(1)
    bot = mixed(home, {"ann": ann}, MixPart("ann", ranks=[0]))
    assert {member.digest for member in members(bot)} == {ann.champion.genomes[0].digest}


def test_a_mixed_bot_goes_on_evolving(home):
    bots = {"ann": small_bot(1, size=10, growth=9), "bob": small_bot(2, size=6, growth=9)}
    bot = mixed(home, bots, MixPart("ann"), MixPart("bob", "shoot", ranks=[1, 2]))
    before = {member.digest for member in members(bot)}
    assert list(train(bot, 0.3, InlineExecutor()))
    for module in (0, 1):
        assert len(ranked(bot, module)) == 10
        assert {genome.digest for genome in ranked(bot, module)} - before
    assert home.save("mixed", [bot]).digest == digest_of(home.load("mixed").bots)


@pytest.mark.parametrize(
    ("other", "part", "reason"),
    [
        ({"preset": "paper"}, MixPart("bob"), r"differ in decoder \(stick and directions\)"),
        ({"layout": one_module(sensors=["self.vx"], frame="ship")}, MixPart("bob"), "in frame"),
        ({"layout": one_module(sensors=["self.vx"], radius=99)}, MixPart("bob"), "in radius"),
        ({"preset": "paper"}, MixPart("bob", "mine"), "unknown module or control of bob@1"),
        ({}, MixPart("bob", ranks=[5]), "ranks 1 to 4, not 5"),
        ({}, MixPart("bob", bot="Nobody"), "unknown bot"),
    ],
)
def test_what_cannot_mix_is_refused_with_the_reason(home, other, part, reason):
    with pytest.raises(UserError, match=reason):
        mixed(home, {"ann": small_bot(1), "bob": small_bot(2, **other)}, MixPart("ann"), part)
    assert not home.has("mixed")


def test_bots_with_skills_mix_their_tactics_by_control(home):
    ann, bob = starter(), skilled_bot(2)
    ann.instil(tactics(("bias", "circle", 1.0), ("bias", "lead", 1.0)))
    bob.instil(tactics(("bias", "approach", 1.0), ("ship1.near", "fire", 2.0)))
    bot = mixed(home, {"ann": ann, "bob": bob}, MixPart("ann", "move"), MixPart("bob", "shoot"))
    for control, parent in (("move", ann), ("shoot", bob)):
        assert conduct(bot.skills.genomes, control) == conduct(parent.skills.genomes, control)
    expected = ["when the enemy is near, fire more", "circle anticlockwise"]
    assert sentences(bot.champion.tactics) == expected
    assert list(train(bot, 0.3, InlineExecutor())) and bot.skills.actors


def test_a_blend_of_bots_with_the_same_skills_has_the_tactics_of_both(home):
    ann, bob = starter(), starter()
    ann.instil(tactics(("bias", "circle", 2.0)))
    bob.instil(tactics(("bias", "mine", 3.0)))
    bot = mixed(home, {"ann": ann, "bob": bob}, MixPart("ann"), MixPart("bob"))
    assert bot.skills.digest == ann.skills.digest
    assert sentences(bot.champion.tactics) == ["lay mines", "circle anticlockwise"]
    flown = {tuple(sentences(genome)) for genome in bot.populations[0].population.genomes}
    assert flown == {("lay mines",), ("circle anticlockwise",)}
