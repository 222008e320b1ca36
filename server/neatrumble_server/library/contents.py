"""Bots as bytes: the form in which both the database and exported files hold them."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.description import teaching
from neatrumble_server.bots.restoring import restore
from neatrumble_server.bots.stored import StoredBot, digest_of, digests_in, genomes_of, store
from neatrumble_server.library import genome_bytes
from neatrumble_server.library.records import BotSummary
from neatrumble_server.neat.genome import Genome
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR
from neatrumble_shared.wire.text import plain_line

MAX_BOTS = 64
StoredBots = Annotated[list[StoredBot], Meta(min_length=1, max_length=MAX_BOTS)]


class Packed(NamedTuple):
    """Bots made ready before a transaction begins, so that other writers wait less."""

    digest: str
    content: bytes
    genomes: dict[bytes, bytes]  # by digest
    summaries: list[BotSummary]


class UnsoundBot(UserError):
    """A bot that would not load again."""


def pack(bots: Sequence[Bot]) -> Packed:
    """The bytes are read back just as a load reads them, so a confirmed save always loads."""
    if not 1 <= len(bots) <= MAX_BOTS:
        raise UserError(f"a save holds 1 to {MAX_BOTS} bots, not {len(bots)}")
    genomes: dict[bytes, bytes] = {}
    read_back: dict[str, Genome] = {}
    stored = [store(bot) for bot in bots]
    for bot, record in zip(bots, stored, strict=True):
        try:
            for genome in genomes_of(bot):
                if (digest := bytes.fromhex(genome.digest)) not in genomes:
                    genomes[digest] = genome_bytes.encode(genome)
                    copy = genome_bytes.decode(genomes[digest])
                    read_back[copy.digest] = copy
            restore(_decode(msgspec.msgpack.encode([record]))[0], read_back)
        except UserError as fault:
            raise UnsoundBot(f"{plain_line(bot.name)} cannot be saved: {fault}") from None
    return _packed(stored, genomes, bots)


def pack_unchanged(
    stored: list[StoredBot], genomes: Iterable[bytes], bots: Sequence[Bot]
) -> Packed:
    """For a file's bots, which were read as `bots`. An older format holds more than they do."""
    wanted = {digest for bot in stored for digest in digests_in(bot)}
    found = {genome.digest: genome for genome in map(genome_bytes.decode, genomes)}
    held = {bytes.fromhex(d): genome_bytes.encode(found[d]) for d in sorted(wanted & found.keys())}
    return _packed(stored, held, bots)


def _packed(stored: list[StoredBot], genomes: dict[bytes, bytes], bots: Sequence[Bot]) -> Packed:
    content = zlib.compress(msgspec.msgpack.encode(stored), 1)
    return Packed(digest_of(stored), content, genomes, [summary_of(bot) for bot in bots])


def summary_of(bot: Bot) -> BotSummary:
    return BotSummary(
        plain_line(bot.name),
        [module.name for module in bot.recipe.layout.modules],
        bot.births,
        float(bot.practised) / SHIP_SECONDS_PER_ARENA_HOUR,
        *(bot.strength or ()),
        taught=teaching(bot),  # type: ignore[misc]
    )


def _decode(encoded: bytes) -> list[StoredBot]:
    try:
        stored: list[StoredBot] = msgspec.msgpack.decode(encoded, type=StoredBots)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"the bots are not valid: {error}") from None
    return stored


def stored_bots(content: bytes) -> list[StoredBot]:
    try:
        return _decode(zlib.decompress(content))
    except zlib.error:
        raise UserError("the bots' data is damaged") from None


def unpack(stored: Iterable[StoredBot], genomes: Iterable[bytes]) -> list[Bot]:
    """Genomes are found by hashing them afresh, so an altered one counts as missing."""
    by_digest = {genome.digest: genome for genome in map(genome_bytes.decode, genomes)}
    return [restore(bot, by_digest) for bot in stored]
