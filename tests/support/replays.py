"""The replays kept from each release, and a way to forge others."""

from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

from neatrumble_client.state.playback import Playback
from neatrumble_shared.events import KILLED
from neatrumble_shared.replay import file
from neatrumble_shared.replay.contents import Block

FIXTURES = Path(__file__).parents[1] / "shared" / "replay" / "fixtures"
DUEL = FIXTURES / "format1-duel.replay"


def first_block(replay):
    return msgpack.decode(file._inflated(replay._blocks[0]), type=Block)


def forged(replay, block, **header):
    """One block, under a right checksum."""
    header = replace(replay.header, **{"frames": len(block.statuses)} | header)
    return file.replay_bytes(header, [file.compress_block(block)])


def deaths_shown(replay, step=0.37):
    """Play it through as the window does, and list each victim and killer."""
    playback, deaths = Playback(replay), []
    while not playback.ended:
        deaths += [(e.seat, e.other) for e in playback.advance(step) if e.kind == KILLED]
    return deaths
