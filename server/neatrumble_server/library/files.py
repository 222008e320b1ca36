"""The exported file: one save, as data only. Other programs may rely on this format.

Bytes  Hold
0-15   `neatrumble save` and a line feed
16-19  The format version, big-endian
20-23  The length of the body, big-endian
24-55  The SHA-256 of the body. It detects damage, and does not prove who wrote the file
56-    The body: `SaveFile` as a MessagePack map, compressed by zlib

`ancestry` has lists of digests: the parents, the grandparents, and so on. `bots` has a `StoredBot`
(bots/stored.py) for each, which names its genomes by the SHA-256 of their bytes. `genomes` has each
once, as the bytes of a MessagePack array: input names, output names, nodes, links. The other keys
are as in `library show --json`.

Nodes and links are packed little-endian. A node is an id (int64), depth and plasticity (float64)
and an activation (uint8); outputs come first, then hidden nodes. A link is a source and a target
(uint16), a weight (float64) and an enabled flag (uint8). Its ends count the bias, the inputs, then
the stored nodes.

Format 2, of release 0.2.0, has the same header and keys but `training`. Format 1 also lacks
`private`. Its bots have no actors, critics, league record or courses, and their recipes no `costs`
or `refinement`.
"""

import hashlib
import struct
import zlib
from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.stored import digest_of
from neatrumble_server.library.contents import Packed, StoredBots, pack_unchanged, unpack
from neatrumble_server.library.names import MAX_NAME, MAX_NOTE
from neatrumble_server.library.training_plan import TrainingPlan
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.text import plain_line

FORMAT_VERSION = 3
SUFFIX = ".rumble"
MAX_FILE_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 128 * 2**20
MAX_GENOMES = 50_000
# Saves unpack to about 3 times their size, and small ones of 64 alike bots to about 40 times.
_FREE_UNPACKED_BYTES, _MOST_INFLATION = 4 * 2**20, 32

_MAGIC = b"neatrumble save\n"
_HEADER = struct.Struct(">16sII32s")  # magic, format version, the body's length and its SHA-256

Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
Generation = Annotated[list[Digest], Meta(max_length=500)]


class SaveFile(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=2 * MAX_NAME)]
    digest: Digest
    author: Annotated[str, Meta(max_length=MAX_NAME)]
    created: Annotated[float, Meta(ge=0, le=3e10)]
    note: Annotated[str, Meta(max_length=MAX_NOTE)]
    rewards: dict[str, float]
    rules_version: Annotated[int, Meta(ge=1, le=10**6)]
    ancestry: Annotated[list[Generation], Meta(max_length=500)]  # parents first
    bots: StoredBots
    genomes: Annotated[list[bytes], Meta(max_length=MAX_GENOMES)]
    private: bool = False  # not in format 1
    training: TrainingPlan | None = None


def _too_large() -> UserError:
    return UserError(
        f"too large for a save file, which is at most {MAX_FILE_BYTES >> 20} MB "
        f"({MAX_UNPACKED_BYTES >> 20} MB unpacked) and {MAX_GENOMES:,} genomes"
    )


def encode(file: SaveFile) -> bytes:
    unpacked = msgspec.msgpack.encode(file)
    body = zlib.compress(unpacked)
    if (
        _HEADER.size + len(body) > MAX_FILE_BYTES
        or len(unpacked) > MAX_UNPACKED_BYTES
        or len(file.genomes) > MAX_GENOMES
    ):
        raise _too_large()
    return _HEADER.pack(_MAGIC, FORMAT_VERSION, len(body), hashlib.sha256(body).digest()) + body


def _body(data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise _too_large()
    if not data or not _MAGIC.startswith(data[: len(_MAGIC)]):
        raise UserError("this is not a neatrumble save file")
    if len(data) < _HEADER.size:
        raise UserError("the file is truncated")
    _, version, length, checksum = _HEADER.unpack_from(data)
    if version > FORMAT_VERSION:
        raise UserError(
            f"the file has format {version}, from a newer neatrumble; "
            f"this one reads up to format {FORMAT_VERSION}, so upgrade it"
        )
    body = data[_HEADER.size :]
    if len(body) < length:
        raise UserError(f"the file is truncated: {length - len(body):,} bytes are missing")
    if version < 1 or len(body) > length or hashlib.sha256(body).digest() != checksum:
        raise UserError("the file was altered or damaged: its checksum does not match")
    return body


def decode(data: bytes) -> SaveFile:
    """Check the file's form. `bots_in` checks what it holds."""
    try:
        unpacked = zlib.decompressobj().decompress(_body(data), MAX_UNPACKED_BYTES + 1)
        if len(unpacked) > MAX_UNPACKED_BYTES:
            raise _too_large()
        return msgspec.msgpack.decode(unpacked, type=SaveFile)
    except (zlib.error, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"the file is not a valid save: {plain_line(str(error)[:300])}") from None


def check_inflation(data: bytes) -> None:
    """Refuse a player's file that would cost a server far more than it cost to send."""
    limit = min(_FREE_UNPACKED_BYTES + _MOST_INFLATION * len(data), MAX_UNPACKED_BYTES)
    with suppress(zlib.error):  # `decode` says what is wrong
        if len(zlib.decompressobj().decompress(_body(data), limit + 1)) > limit:
            raise UserError(
                f"the file unpacks to more than the {limit >> 20} MB that its size allows; "
                "whoever hosts can add it with `neatrumble-server library import`"
            )


def bots_in(file: SaveFile) -> list[Bot]:
    bots = unpack(file.bots, file.genomes)
    if digest_of(file.bots) != file.digest:
        raise UserError("the file was altered: its genomes do not match its digest")
    if any(bot.name != plain_line(bot.name) for bot in bots):
        raise UserError("the file is not a valid save: a bot's name is not plain text")
    return bots


def packed(file: SaveFile) -> Packed:
    return pack_unchanged(file.bots, file.genomes, bots_in(file))
