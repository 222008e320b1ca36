from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from neatrumble_server.library import genome_bytes
from neatrumble_server.neat.widening import widened
from neatrumble_shared.errors import UserError
from tests.server.neat.test_layers import evolved

DENSE = widened(evolved(0, inputs=30), 16, 0)


@given(seed=st.integers(0, 2**32), hidden=st.sampled_from([0, 8]))
def test_a_genome_comes_back_with_its_digest(seed, hidden):
    genome = widened(evolved(seed), hidden, seed)
    assert genome_bytes.decode(genome_bytes.encode(genome)).digest == genome.digest


def test_a_dense_genome_takes_a_third_less_room():
    assert len(genome_bytes.encode(DENSE)) < 0.7 * len(DENSE.to_bytes())


@given(place=st.integers(0, 1200), value=st.integers(0, 255))
def test_altered_bytes_are_refused_or_give_a_sound_genome(place, value):
    data = bytearray(genome_bytes.encode(DENSE))
    data[place] = value
    with suppress(UserError):
        genome = genome_bytes.decode(bytes(data))
        assert genome.links["target"].max() < len(genome.nodes)
