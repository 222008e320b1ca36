import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_server.experiments.blackjack import Blackjack, run
from neatrumble_server.experiments.blackjack_policy import (
    blackjack_genome,
    machine_policy,
    network_policy,
)
from neatrumble_server.experiments.cards import BUST, blank_policy, deal, play, played_differently
from neatrumble_server.knowledge.files import examples, load_machine
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_shared.errors import UserError
from tests.support.machines import machine_of

MILLION = 1_000_000
SIMPLE, COMPLEX = (examples()[f"blackjack-{name}"] for name in ("simple", "complex"))


@pytest.fixture(scope="module")
def deals():
    return deal(MILLION, 1)


# The exact odds of a win and of a push, from enumerating every deal.
@pytest.mark.parametrize(
    ("name", "odds"),
    [("blackjack-simple", (0.40882, 0.10226)), ("blackjack-complex", (0.42823, 0.09205))],
)
def test_machine_and_network_play_a_million_hands_alike_at_the_exact_odds(deals, name, odds):
    machine = load_machine(name)
    written, converted = machine_policy(machine), network_policy(blackjack_genome(machine))
    assert played_differently(written, converted, deals) == 0
    for count, exact in zip(play(converted, deals), odds, strict=True):
        assert abs(count / MILLION - exact) < 3 * (exact * (1 - exact) / MILLION) ** 0.5


def test_different_machines_are_seen_to_play_differently(deals):
    simple, other = (machine_policy(parse_machine(text)) for text in (SIMPLE, COMPLEX))
    assert played_differently(simple, other, deals) > MILLION / 10


def test_every_hand_ends_in_a_bust_for_a_player_who_never_stands(deals):
    assert (deals.totals.max(1) == BUST).all()
    assert play(blank_policy(), deals) == (0, 0)


def test_cards_come_from_one_deck_without_replacement(deals):
    assert (deals.totals[:, 0] == 21).mean() == pytest.approx(64 / 1326, abs=0.0007)
    assert (deals.totals[:, 0] == 4).mean() == pytest.approx(6 / 1326, abs=0.0002)
    assert np.unique(deals.dealer).tolist() == [0, 17, 18, 19, 20, 21]


def test_a_machine_may_start_standing_and_ignore_the_dealer():
    head = 'states = ["hit", "stand"]\nstart = "stand"\n[inputs]\nhand = [4, 21]\n'
    machine = machine_of(("stand", "hit", "hand < 12"), ("hit", "stand", "hand > 16"), head=head)
    policy = network_policy(blackjack_genome(machine))
    assert (policy == machine_policy(machine)).all()
    assert policy[:, 5, 14].tolist() == [True, False]


def test_evolution_improves_the_simple_machine_and_keeps_the_complex_one():
    simple = run(Blackjack(SIMPLE, generations=60, hands=200_000), 0).measures
    other = run(Blackjack(COMPLEX, generations=60, hands=200_000), 0).measures
    assert simple["gain"] > 0.015
    assert other["gain"] > -0.001
    assert simple["converted_win_rate"] == simple["fsm_win_rate"]


def test_a_run_repeats_with_or_without_the_remedies():
    remedied = Blackjack(SIMPLE, generations=4, hands=5000, playoff_hands=5000)
    bare = replace(remedied, reinsert=False, same_cards=False, playoff_hands=0)
    results = [run(settings, 3) for settings in (remedied, bare, remedied, bare)]
    assert results[:2] == results[2:]
    assert results[0] != results[1]
    assert results[1].measures["evolved_win_rate"] == results[1].measures["last_fittest_win_rate"]


def test_other_machines_are_refused():
    with pytest.raises(UserError, match="two states"):
        Blackjack(examples()["chaser"])
    with pytest.raises(UserError, match="not count"):
        Blackjack(SIMPLE.replace("dealer =", "count ="))
