import math
import random

import numpy as np
import pytest

from neatrumble_server.host.game.inputs import Inputs
from neatrumble_shared.flight import fly
from neatrumble_shared.wire.messages import Input


def push(inputs, *numbers, mine=False):
    for seq in numbers:
        inputs.add(Input(seq, (1.0, 0.0, 0.0, 0.0), mine))


def test_a_burst_is_flown_one_a_tick_and_old_numbers_are_ignored():
    inputs = Inputs()
    push(inputs, 1, 2, 2, 1, 3)
    assert [inputs.take() and inputs.ack for _ in range(4)] == [1, 2, 3, 3]


def test_controls_go_neutral_after_a_quarter_of_a_second():
    inputs = Inputs()
    push(inputs, 1)
    assert [inputs.take()[0] for _ in range(17)] == [1.0] * 15 + [0.0] * 2


def test_a_backlog_is_given_up_without_losing_a_mine():
    inputs = Inputs()
    push(inputs, 1, mine=True)
    push(inputs, *range(2, 101))
    assert inputs.take()[4]
    for seq in range(101, 500):
        push(inputs, seq)
        inputs.take()
    assert 499 - inputs.ack <= 2


@pytest.mark.parametrize("jitter", [0.01, 0.03])
@pytest.mark.parametrize("client_rate", [59.9, 60, 60.1])
def test_prediction_holds_through_100_ms_with_jitter(jitter, client_rate):
    """A correction is how far a snapshot moves the ship that the client had predicted."""
    luck, ticks = random.Random(1), 3600
    turns = np.repeat([luck.uniform(0, math.tau) for _ in range(ticks // 120 + 2)], 120)
    sticks = [(math.cos(turn), math.sin(turn)) for turn in turns]
    delays = [0.05 + luck.uniform(-jitter, jitter) for _ in sticks]
    arrivals = np.maximum.accumulate(np.arange(len(sticks)) / client_rate + delays)
    inputs, ship, arrived = Inputs(), (0.0, 0.0, 0.0, 0.0, 1.0, 0.0), 1
    predicted, predicted_to, corrections = ship, 0, []
    for tick in range(ticks):
        while arrivals[arrived] <= tick / 60:
            inputs.add(Input(arrived, (*sticks[arrived], 0.0, 0.0)))
            arrived += 1
        ship = fly(*ship, *inputs.take()[:2])
        if tick % 2:
            sent, corrected = int((tick / 60 + 0.05) * client_rate), ship
            for seq in range(predicted_to + 1, sent + 1):
                predicted = fly(*predicted, *sticks[seq])
            for seq in range(inputs.ack + 1, sent + 1):
                corrected = fly(*corrected, *sticks[seq])
            corrections.append(math.dist(predicted[:2], corrected[:2]))
            predicted, predicted_to = corrected, sent
    assert np.percentile(corrections, 95) < 1
    assert sent - inputs.ack < 12
