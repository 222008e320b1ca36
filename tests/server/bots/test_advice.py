"""Advice as genes, and what is inferred from verdicts."""

from random import Random

import pytest

from neatrumble_server.arena.tally import ALIVE, MINES_LAID
from neatrumble_server.bots.advice import Advice, added, share_in
from neatrumble_server.bots.description import advised, origins
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.bots.tactics import sentences
from neatrumble_server.bots.verdicts import Verdict, likeliest
from neatrumble_server.training.duels import duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.trainer import train
from neatrumble_shared.advice import ACTIONS, CONDITIONS, MAX_RULES, Rule, parse_rule
from neatrumble_shared.errors import UserError
from tests.support.bots import small_bot, starter


def advise(bot, text, pinned=False):
    bot.set_advice(added(bot.advice, Advice(parse_rule(text), "Ann", pinned)))
    return bot


def mines_a_second(brain):
    tally = fly(Rollout([brain] * 10, 20, 1)).tallies.sum(0)
    return tally[MINES_LAID] / tally[ALIVE]


@pytest.mark.parametrize(
    "typed",
    [
        "when shield is low, back off",
        "WHEN THE SHIELD IS LOW: BACK-OFF!",
        " back off if your shield's low",
    ],
)
def test_the_words_are_understood_however_they_are_typed(typed):
    assert parse_rule(typed) == Rule("the shield is low", "back off")


@pytest.mark.parametrize("typed", ["", "when", "dance", "never lay mines", "when shield is low"])
def test_other_words_get_the_list(typed):
    with pytest.raises(UserError, match=r"go for power-ups.*the shield is low"):
        parse_rule(typed)


def test_every_rule_is_read_back_from_its_genes_and_leaves_none_when_it_goes():
    bot = starter()
    for rule in (Rule(condition, action) for condition in CONDITIONS for action in ACTIONS):
        assert sentences(advise(bot, str(rule)).champion.tactics) == [str(rule)]
        assert origins(bot) == {str(rule): "Ann's advice"}
        bot.set_advice(())
        assert not any(len(genome.links) for genome in bot.populations[0].population.genomes)


def test_a_condition_gates_its_action():
    always, low = (
        mines_a_second(advise(starter(), text).champion)
        for text in ("lay mines", "when shield is low lay mines")
    )
    assert always > 1.5 * low > 3 * mines_a_second(starter().champion)


def test_a_rule_replaces_its_opposite_and_there_is_a_limit():
    bot = advise(advise(starter(), "close in"), "back off")
    assert sentences(bot.champion.tactics) == ["back off"] == [str(one.rule) for one in bot.advice]
    for condition in CONDITIONS[1:MAX_RULES]:
        advise(bot, f"when {condition}, lay mines")
    with pytest.raises(UserError, match="at most 8 rules"):
        advise(bot, "spread out")


def test_a_blank_bot_follows_advice_and_keeps_it_when_it_gains_skills():
    bot = advise(small_bot(), "hold fire")
    assert sentences(bot.champion.tactics) == ["hold fire"]
    hand_over(bot)
    assert {share_in(g, bot.advice[0].rule) for g in bot.populations[0].population.genomes} == {1}


def test_evolution_drops_harmful_advice_unless_it_is_pinned():
    loose, pinned = advise(starter(), "hold fire"), advise(starter(), "hold fire", pinned=True)
    for _ in train(loose, 8, InlineExecutor()):
        if loose.advice[0].dropped:
            break
    absorb(pinned, work := assign(pinned, frozen=True), practise(work))
    assert [advised(bot)[0].fate for bot in (loose, pinned)] == ["dropped", "pinned"]
    assert "hold fire" not in sentences(loose.champion.tactics)
    assert duel([loose.champion], [starter().champion], minutes=5).ratio > 0.4
    members, rule = pinned.populations[0].population.genomes, pinned.advice[0].rule
    assert [share_in(genome, rule) for genome in members] == pytest.approx([1] * len(members))


def test_advice_that_changes_during_a_lesson_outlasts_it():
    bot = advise(starter(), "lay mines")
    report = practise(work := assign(bot, arena_hours=0.1))
    bot.set_advice(())
    absorb(advise(bot, "spread out"), work, report)
    for genome in (bot.champion.tactics, *bot.populations[0].population.genomes):
        shares = [share_in(genome, parse_rule(text)) for text in ("lay mines", "spread out")]
        assert shares == pytest.approx([0, 1])


def run_of(luck, likes):
    flights = [{d: luck.random() for d in ("speed", "approach", "fire", "mine")} for _ in range(22)]
    return likeliest([Verdict(flight, likes(flight)) for flight in flights])


def test_verdicts_show_a_taste_through_slips_and_mostly_none_where_there_is_none():
    luck = Random(1)
    found = [
        run_of(luck, lambda f: (f["fire"] < 0.5) != (luck.random() < 1 / 7)) for _ in range(40)
    ]
    assert sum(one[:2] == ("fire", -1) and one.belief > 0.4 for one in found) >= 28
    assert sum(run_of(luck, lambda _: luck.random() < 0.5).belief > 0.4 for _ in range(40)) <= 7
    assert max(run_of(luck, lambda _: True).belief for _ in range(10)) < 0.1
