"""A replay as bytes. Reading gives one that can be played to its end, or a `UserError`.

The file is `MAGIC`, the SHA-256 of all that follows, the version and the header's length (two
bytes each, little-endian), the header, and a list of blocks, each compressed by zlib. Header, list
and blocks are MessagePack: `contents` declares them, and `tables` their columns. The checksum
guards against accidents, and is no signature.
"""

import hashlib
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from neatrumble_shared.errors import UserError
from neatrumble_shared.replay.contents import (
    EVENTS,
    FRAME_RATE,
    Block,
    Header,
    Pilot,
    Stage,
    Status,
)
from neatrumble_shared.replay.tables import TABLES, Rows, unpack_table
from neatrumble_shared.util.files import read_bytes
from neatrumble_shared.wire.text import plain_line

REPLAY_VERSION = 1
SUFFIX = ".replay"
MAGIC = b"neatrumble replay\n"
MAX_BYTES = 64 * 2**20

_SEALED = len(MAGIC) + hashlib.sha256().digest_size
_NUMBERS = struct.Struct("<HH")  # the version, and the header's length
_HEADER = _SEALED + _NUMBERS.size
_MOST_BLOCKS = 20_000
_MAX_BLOCK_BYTES = 32 * 2**20
_MAX_INFLATED_BYTES = 2**30


class Frames(NamedTuple):
    """A block, unpacked."""

    first: int  # its first frame's number in the replay
    stage: Stage
    statuses: list[Status]
    tables: dict[str, Rows]


class Kill(NamedTuple):
    frame: int
    victim: Pilot
    killer: Pilot | None  # None if it was the victim's own fault

    @property
    def seconds(self) -> float:
        return self.frame / FRAME_RATE

    @property
    def lost_by(self) -> str:
        """The side of a duel that this counts against: none, if that side's own ship fired."""
        return "" if self.killer and self.killer.side == self.victim.side else self.victim.side


def compress_block(block: Block) -> bytes:
    return zlib.compress(msgpack.encode(block))


def replay_bytes(header: Header, blocks: Sequence[bytes]) -> bytes:
    head = msgpack.encode(header)
    sealed = _NUMBERS.pack(REPLAY_VERSION, len(head)) + head + msgpack.encode(blocks)
    return MAGIC + hashlib.sha256(sealed).digest() + sealed


class Replay:
    """All of it is checked at once, but it stays compressed until its frames are asked for."""

    def __init__(self, data: bytes, name: str = "the replay") -> None:
        if not data.startswith(MAGIC):
            raise UserError(f"{name} is not a neatrumble replay")
        if hashlib.sha256(data[_SEALED:]).digest() != data[len(MAGIC) : _SEALED]:
            raise UserError(f"{name} is damaged: it was cut short or altered")
        self.data = data
        self.kills: list[Kill] = []
        self.pilots: dict[str, Pilot] = {}  # by name, each as first seen
        self._firsts: list[int] = []
        with _refusing(name):
            self.header, end = _header(data, name)
            self._blocks = msgpack.decode(data[end:], type=list[bytes])
            self._check_blocks()

    def frames_at(self, frame: int) -> Frames:
        index = bisect_right(self._firsts, frame) - 1
        return _frames(_inflated(self._blocks[index]), self._firsts[index])

    def _check_blocks(self) -> None:
        first = size = 0
        for block in self._blocks:
            data = _inflated(block)
            size += len(data)
            if size > _MAX_INFLATED_BYTES or len(self._blocks) > _MOST_BLOCKS:
                raise ValueError("it holds too much")
            frames = _frames(data, first)
            self._firsts.append(first)
            self.kills += _kills(frames)
            for pilot in frames.stage.pilots:
                self.pilots.setdefault(pilot.name, pilot)
            first += len(frames.statuses)
        if first != self.header.frames:
            raise ValueError("its header miscounts the frames")


def read_replay(path: Path) -> Replay:
    return Replay(read_bytes(path, MAX_BYTES), plain_line(str(path)))


def read_header(path: Path) -> Header:
    """For a list of files: quick, and no promise that the rest is whole."""
    with _refusing(path.name), path.open("rb") as stream:
        return _header(stream.read(_HEADER + 2**16), path.name)[0]


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (ValueError, OSError, zlib.error, struct.error) as error:
        raise UserError(f"{name} is damaged: {plain_line(str(error)[:200])}") from None


def _header(data: bytes, name: str) -> tuple[Header, int]:
    version, length = _NUMBERS.unpack_from(data, _SEALED)
    if version > REPLAY_VERSION:
        raise UserError(
            f"{name} is from a newer neatrumble (replay format {version}); update yours"
        )
    return msgpack.decode(data[_HEADER : _HEADER + length], type=Header), _HEADER + length


def _inflated(block: bytes) -> bytes:
    inflater = zlib.decompressobj()
    data = inflater.decompress(block, _MAX_BLOCK_BYTES)
    if not inflater.eof:
        raise ValueError("a block is too long or unfinished")
    return data


def _frames(data: bytes, first: int) -> Frames:
    block = msgpack.decode(data, type=Block)
    tables = {
        name: unpack_table(table, block.tables.get(name, {}), len(block.statuses))
        for name, table in TABLES.items()
    }
    return Frames(first, block.stage, block.statuses, tables)


def _kills(frames: Frames) -> Iterator[Kill]:
    events, pilots = frames.tables["events"], {pilot.seat: pilot for pilot in frames.stage.pilots}

    def pilot(seat: int) -> Pilot:
        """A shot may outlast its ship's place in the game."""
        return pilots.get(seat) or Pilot(seat, "", "script", 0)

    deaths = events[events["kind"] == EVENTS.index("killed")]
    for frame, seat, other in deaths[["frame", "seat", "other"]].tolist():
        yield Kill(frames.first + frame, pilot(seat), None if other in (seat, -1) else pilot(other))
