"""Blackjack as Cornelius played it: a fresh deck for each hand, and only hit or stand.

A hand is dealt once, right through to the player's bust, and any number of policies then play
it. The dealer's cards come off the deck before the player's draws. The player sees only the open
one, so the odds are the same, and every policy meets the same dealer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.compiled import Bools, Ints, inner, lean_kernel
from neatrumble_server.rng import below

ACE, BEST, BUST = 11, 21, 22
TOTALS, OPEN_CARDS = range(4, BUST), range(2, ACE + 1)
_DEALER_STANDS = 17
# Four aces, four twos and three threes make 21: ten totals from the second card on, then a bust.
_MOST_TOTALS = 11
_DECK = np.array([*range(2, ACE + 1), 10, 10, 10] * 4)

Bytes = NDArray[np.uint8]


class Deals(NamedTuple):
    open_card: Bytes
    dealer: Bytes  # the dealer's last total, or 0 for a bust
    totals: Bytes  # hand, draws so far: the player's total, ending with BUST


def blank_policy() -> Bools:
    """Whether to stop, by open card and total: [0] on the first two cards, [1] after a draw."""
    policy = np.zeros((2, ACE + 1, BUST + 1), np.bool_)
    policy[:, :, BUST] = True
    return policy


def deal(hands: int, seed: int) -> Deals:
    shapes = (hands, hands, (hands, _MOST_TOTALS))
    deals = Deals(*(np.zeros(shape, np.uint8) for shape in shapes))
    _deal(deals, _DECK.copy(), np.array([seed]))
    return deals


@inner
def _draw(deck: Ints, drawn: int, rng: Ints) -> int:
    """One step of a Fisher-Yates shuffle, which is fair whatever order the deck was left in."""
    place = drawn + below(rng, len(deck) - drawn)
    card: int = deck[place]
    deck[place], deck[drawn] = deck[drawn], card
    return card


@inner
def _add(total: int, high_aces: int, card: int) -> tuple[int, int]:
    total, high_aces = total + card, high_aces + (card == ACE)
    while total > BEST and high_aces:
        total, high_aces = total - 10, high_aces - 1
    return total, high_aces


@lean_kernel
def _deal(deals: Deals, deck: Ints, rng: Ints) -> None:
    for hand in range(len(deals.dealer)):
        total = high_aces = drawn = 0
        while total < _DEALER_STANDS:
            total, high_aces = _add(total, high_aces, _draw(deck, drawn, rng))
            drawn += 1
        deals.open_card[hand], deals.dealer[hand] = deck[0], total if total <= BEST else 0
        total, high_aces = _add(0, 0, _draw(deck, drawn, rng))
        for draws in range(_MOST_TOTALS):
            total, high_aces = _add(total, high_aces, _draw(deck, drawn + 1 + draws, rng))
            deals.totals[hand, draws] = min(total, BUST)
            if total > BEST:
                break


@inner
def _draws(policy: Bools, deals: Deals, hand: int) -> int:
    draws = 0
    while not policy[min(draws, 1), deals.open_card[hand], deals.totals[hand, draws]]:
        draws += 1
    return draws


@lean_kernel
def play(policy: Bools, deals: Deals) -> tuple[int, int]:
    """Count the hands won and the hands pushed."""
    wins = pushes = 0
    for hand in range(len(deals.dealer)):
        total = deals.totals[hand, _draws(policy, deals, hand)]
        wins += (total > deals.dealer[hand]) & (total != BUST)
        pushes += total == deals.dealer[hand]
    return wins, pushes


@lean_kernel
def played_differently(first: Bools, second: Bools, deals: Deals) -> int:
    hands = 0
    for hand in range(len(deals.dealer)):
        hands += _draws(first, deals, hand) != _draws(second, deals, hand)
    return hands
