"""Calls and their results as frames, each small enough to pack or unpack between two ticks.

A message is its bots and large genomes, a few in each frame, then the value that refers to them,
then an empty frame.
"""

import io
import pickle
import struct
from collections.abc import Iterator
from typing import Any

from neatrumble_server.bots.bot import Bot
from neatrumble_server.neat.genome import Genome

NUMBER = struct.Struct("<Q")
_LARGE_LINKS = 500
_GENOMES_A_FRAME = 4


class _Pickler(pickle.Pickler):
    """Pickles a value, but for its large genomes and, if asked, its bots."""

    def __init__(self, value: object, *, bots_apart: bool) -> None:
        stream = io.BytesIO()
        super().__init__(stream)
        self._bots_apart = bots_apart
        self.bots: dict[int, Bot] = {}
        self.genomes: dict[int, Genome] = {}
        self.dump(value)
        self.data = stream.getvalue()

    def persistent_id(self, value: object) -> int | None:
        if isinstance(value, Genome) and len(value.links) >= _LARGE_LINKS:
            self.genomes[id(value)] = value
        elif self._bots_apart and isinstance(value, Bot):
            self.bots[id(value)] = value
        else:
            return None
        return id(value)


def frames(value: object) -> Iterator[bytes]:
    """A bot is copied when its turn comes, so it may go on living meanwhile."""
    sent: dict[int, Genome] = {}  # also keeps them alive, so that no id is used twice

    def with_genomes(pickled: _Pickler) -> Iterator[bytes]:
        unsent = [pair for pair in pickled.genomes.items() if pair[0] not in sent]
        sent.update(unsent)
        for first in range(0, len(unsent), _GENOMES_A_FRAME):
            yield _frame(pickle.dumps(dict(unsent[first : first + _GENOMES_A_FRAME])))
        yield _frame(pickled.data)

    whole = _Pickler({None: value}, bots_apart=True)
    for key, bot in whole.bots.items():
        yield from with_genomes(_Pickler({key: bot.copy()}, bots_apart=False))
    *others, last = with_genomes(whole)
    yield from others
    yield last + _frame(b"")


def _frame(data: bytes) -> bytes:
    return NUMBER.pack(len(data)) + data


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, parts: dict[int | None, Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._parts = parts

    def persistent_load(self, key: int) -> Any:
        return self._parts[key]


class Message:
    """Takes in frames, without their lengths, until `value` is whole."""

    def __init__(self) -> None:
        self._parts: dict[int | None, Any] = {}

    def add(self, data: bytes) -> None:
        self._parts |= _Unpickler(data, self._parts).load()

    @property
    def value(self) -> Any:
        return self._parts[None]
