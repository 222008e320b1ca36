import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.bots.restoring import restore
from neatrumble_server.bots.stored import StoredBot, genomes_of, store
from neatrumble_server.library.provenance import Checkpoint, Provenance
from neatrumble_server.neat.genome import Genome
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.trainer import train
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS
from tests.support.bots import small_bot, tactics
from tests.support.saves import digest_of


@pytest.fixture(scope="module")
def bot():
    bot = small_bot(layout="modular")
    list(train(bot, 0.2, InlineExecutor()))
    return bot


def genomes(bot):
    return {genome.digest: Genome.from_bytes(genome.to_bytes()) for genome in genomes_of(bot)}


def test_restored_bot_goes_on_exactly_and_reuses_no_id(bot):
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(store(bot)), type=StoredBot)
    twins = bot.copy(), restore(stored, genomes(bot))
    for twin in twins:
        list(train(twin, 0.2, InlineExecutor()))
    assert store(twins[0]) == store(twins[1])
    assert digest_of(twins[:1]) == digest_of(twins[1:]) != digest_of([bot])
    before, after = (each.populations[0].population for each in (bot, twins[1]))
    assert min(set(after.ids) - set(before.ids)) >= before.next_id


def test_save_from_before_a_term_existed_still_opens(bot):
    stored, kept = store(bot), [index for index, name in enumerate(COLUMNS) if name != "beacon"]

    def without(data):
        return np.frombuffer(data).reshape(-1, len(COLUMNS))[:, kept].tobytes()

    older = replace(
        stored,
        columns=[COLUMNS[index] for index in kept],
        rewards={name: value for name, value in stored.rewards.items() if name != "beacon"},
        populations=[
            replace(s, practice=without(s.practice), live=without(s.live))
            for s in stored.populations
        ],
        archive=[replace(entry, tally=without(entry.tally)) for entry in stored.archive],
    )
    restored = restore(older, genomes(bot))
    assert restored.rewards == bot.rewards
    assert (restored.populations[0].practice[:, kept] == bot.populations[0].practice[:, kept]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"next_id": 3}, "used twice"),
        ({"ids": [1] * 16}, "incomplete"),
        ({"practice": b"1234"}, "wrong size"),
        ({"live": np.full(16 * len(COLUMNS), np.nan).tobytes()}, "out of range"),
        ({"genomes": ["0"] * 16}, "missing"),
    ],
)
def test_inconsistent_bot_is_refused(bot, change, message):
    stored = store(bot)
    populations = [replace(stored.populations[0], **change), stored.populations[1]]
    with pytest.raises(UserError, match=message):
        restore(replace(stored, populations=populations), genomes(bot))


def test_bot_stored_at_the_limits_can_go_on_and_be_stored_again(bot):
    stored = store(bot)
    huge = np.full(16 * len(COLUMNS), 1e308).tobytes()
    populations = [
        replace(s, next_id=2**62, next_species=2**62, live=huge) for s in stored.populations
    ]
    extreme = restore(
        replace(stored, births=2**62, practised=1e18, populations=populations), genomes(bot)
    )
    list(train(extreme, 0.2, InlineExecutor()))
    again = msgspec.msgpack.decode(msgspec.msgpack.encode(store(extreme)), type=StoredBot)
    assert restore(again, genomes(extreme)).births == pytest.approx(extreme.births)


@pytest.fixture(scope="module")
def skilled(bot):
    skilled = bot.copy()
    hand_over(skilled)
    skilled.instil(tactics(("bias", "circle", 0.7)))
    list(train(skilled, 0.4, InlineExecutor()))
    return skilled


def test_a_restored_bot_with_skills_goes_on_exactly(skilled):
    twins = skilled.copy(), restore(store(skilled), genomes(skilled))
    for twin in twins:
        list(train(twin, 0.3, InlineExecutor()))
    assert store(twins[0]) == store(twins[1]) and twins[1].skills.hours > skilled.skills.hours


def test_skills_and_tactics_that_do_not_fit_are_refused(skilled):
    stored = store(skilled)
    skills, [tactic, *_] = stored.skills, stored.populations[0].genomes
    for change, message in [
        ({"taught": skills.genomes[0]}, "tactics do not fit"),
        ({"skills": replace(skills, genomes=[tactic] * 2)}, "not those of its module"),
        ({"skills": replace(skills, critics=skills.actors)}, "critic does not fit"),
        ({"skills": replace(skills, critics=[])}, "lacks a critic"),
        ({"skills": None}, "lacks a population"),
    ]:
        with pytest.raises(UserError, match=message):
            restore(replace(stored, **change), genomes(skilled))


def test_genome_in_the_wrong_module_is_refused(bot):
    stored = store(bot)
    with pytest.raises(UserError, match="not those of its module"):
        restore(replace(stored, populations=stored.populations[::-1]), genomes(bot))


def test_a_term_that_a_save_lacks_reads_as_its_default_and_as_nobodys_work(bot):
    stored = store(bot)
    rewards = {name: value for name, value in stored.rewards.items() if name != "hill"}
    older = restore(replace(stored, rewards=rewards), genomes(bot))
    assert older.rewards["hill"] == DEFAULT_REWARDS["hill"] > 0
    provenance = Provenance(checkpoint=replace(Checkpoint.of(older), rewards=rewards))
    assert not provenance.has_unsaved_work(older, bool)
