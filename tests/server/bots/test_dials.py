"""The dials' first links, before any practice, as the benchmark measures them."""

import pytest

from benchmarks.sliders import Benchmark
from tests.support.bots import bot_with_dials


@pytest.mark.parametrize("dial", ["fire", "mine"])
def test_half_a_turn_gives_about_half(dial):
    benchmark = Benchmark(bot_with_dials(), games=1, lessons=0)
    half, most = (benchmark.amount(dial, position) for position in (0.5, 1))
    assert half == pytest.approx(0.5, abs=0.2) and most > 0.8
