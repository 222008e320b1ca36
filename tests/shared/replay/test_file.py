import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from neatrumble_client.state.playback import Playback
from neatrumble_shared.errors import UserError
from neatrumble_shared.replay import file
from neatrumble_shared.replay.file import Replay, read_replay
from tests.support.replays import DUEL, FIXTURES, deaths_shown, first_block, forged

REPLAY = read_replay(DUEL)
BLOCK = file._inflated(REPLAY._blocks[0])


def refusal(data):
    with pytest.raises(UserError) as refused:
        Replay(data, "x.replay")
    (line,) = str(refused.value).splitlines()
    return line


def facts(replay):
    """What a fixture's JSON file holds: all read through the player, half way along."""
    playback = Playback(replay)
    playback.seek(replay.header.seconds / 2)
    state = playback.render_state()
    return {
        "title": replay.header.title,
        "deaths": [list(death) for death in deaths_shown(replay)],
        "ships": {
            playback.seats[s.seat].name: [round(s.x), round(s.y)] for s in state.ships.values()
        },
        "walls": len(playback.world.walls),
        "teams": list(playback.roster.teams),
        "scores": list(state.snapshot.state.scores),
        "hill": list(state.snapshot.state.hill or ()),
        "shots": len(state.shots),
        "asteroids": len(state.asteroids),
    }


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.replay")), ids=lambda path: path.stem)
def test_a_replay_of_any_release_shows_what_it_showed_then(path):
    """Never remake a fixture of a released format: add another."""
    assert facts(read_replay(path)) == json.loads(path.with_suffix(".json").read_text())


def test_a_file_that_is_cut_or_altered_anywhere_is_refused_in_one_line():
    data = DUEL.read_bytes()
    for place in (*range(len(file.MAGIC), 200), *range(200, len(data), 997), len(data) - 1):
        flipped = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
        for damaged in (data[:place], flipped):
            assert refusal(damaged) == "x.replay is damaged: it was cut short or altered"
    assert "damaged" in refusal(data + b"\0")
    for other in (b"", data[:5], data[1:], b"GIF89a"):
        assert refusal(other) == "x.replay is not a neatrumble replay"


def test_a_newer_format_says_so(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(file, "REPLAY_VERSION", 2)
        data = forged(REPLAY, first_block(REPLAY))
    assert "from a newer neatrumble" in refusal(data)


def test_a_right_checksum_does_not_vouch_for_the_contents():
    block = first_block(REPLAY)
    ships = block.tables["ships"]

    def with_ships(**columns):
        return forged(REPLAY, replace(block, tables={"ships": ships | columns}))

    assert "miscounts" in refusal(forged(REPLAY, block, frames=7))
    assert "weapon is out of range" in refusal(with_ships(weapon=ships["x"]))
    assert "wrong length" in refusal(with_ships(x=ships["x"][4:]))
    assert "holds too much" in refusal(with_ships(frame=bytes(len(ships["x"]))))
    endless = replace(block, stage=replace(block.stage, world_size=float("inf")))
    assert "world_size" in refusal(forged(REPLAY, endless))
    bomb = file.replay_bytes(REPLAY.header, [zlib.compress(bytes(40 * 2**20), 1)])
    assert "too long" in refusal(bomb)


@given(st.lists(st.tuples(st.integers(0, 900) | st.integers(0, 10**6), st.integers(0, 255))))
def test_whatever_is_accepted_plays_to_its_end(changes):
    data = bytearray(BLOCK)
    for place, byte in changes[:3]:
        data[place % len(data)] = byte
    header = replace(REPLAY.header, frames=len(first_block(REPLAY).statuses))
    try:
        playback = Playback(Replay(file.replay_bytes(header, [zlib.compress(data, 1)])))
    except UserError as refused:
        assert len(str(refused).splitlines()) == 1
        return
    while not playback.ended:
        playback.advance(0.5)
        assert playback.render_state().snapshot


def test_a_file_may_lack_what_later_releases_add_and_name_a_mode_that_they_drop():
    block = first_block(REPLAY)
    del block.tables["ships"]["hull"], block.tables["shots"]
    block.stage.mode, block.stage.pilots[0].name = "forgotten", "Ann\x1b[31m\n\u202e"
    playback = Playback(Replay(forged(REPLAY, block)))
    playback.seek(2)
    state = playback.render_state()
    assert (len(state.ships), state.ships[0].hull, len(state.shots)) == (10, 0, 0)
    assert (playback.roster.mode, playback.seats[0].name) == ("free", "Ann[31m")
