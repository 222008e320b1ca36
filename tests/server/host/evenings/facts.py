"""What is true of a game, as it is flying and as the library has it, in forms that compare."""

import sqlite3
import struct
from typing import NamedTuple

import msgspec

from neatrumble_server.bots.stored import store
from neatrumble_server.host.records import ServerRecord, lineup_of
from neatrumble_server.host.worker import group_jobs
from neatrumble_shared.rewards import DEFAULT_REWARDS
from tests.server.host.evenings.wishes import SECRETS

_BYTES = {person: struct.pack(">d", value) for person, value in SECRETS.items()}
_BIRTHS_OF_NOTE = 6  # fewer are nobody's work


def _moved(rewards):
    return {term: value for term, value in rewards.items() if value != DEFAULT_REWARDS[term]}


def secrets_in(data):
    """Whose secret values some MessagePack holds, as numbers or in words."""
    return {
        person
        for person, value in SECRETS.items()
        if _BYTES[person] in data or f"{value:+.2f}".encode() in data
    }


class BotFacts(NamedTuple):
    name: str
    life: int  # its random stream, which learning leaves as it is, and a copy does not
    work: tuple  # what people gave it: sliders, a drawn course, passed courses, and teaching
    lessons: int
    births: int
    genomes: frozenset

    @classmethod
    def of(cls, bot):
        taught = bool(bot.skills and bot.skills.habits), bot.taught.digest
        work = (_moved(bot.rewards), bot.draft, bot.courses, taught, [a[:3] for a in bot.advice])
        members = (g.digest for scored in bot.populations for g in scored.population.genomes)
        life = bot.rng.bit_generator.state["state"]["inc"]
        return cls(bot.name, life, work, bot.lessons, bot.births, frozenset(members))

    def is_copy_of(self, other):
        alike = (self.work, self.lessons) == (other.work, other.lessons)
        recent = abs(self.births - other.births) <= _BIRTHS_OF_NOTE
        return alike and recent and (self.births != other.births or self.genomes == other.genomes)


def group_facts(record):
    """But for its colour and its owner's name, which follow a window."""
    people = [one and one.id for one in (record.owner, *record.trainers)]
    bots = [(name, _moved(b.rewards), b.draft, b.matched) for name, b in record.bots.items()]
    return record.name, people, _moved(record.rewards), bool(record.beacon), record.partners, bots


class GameFacts(NamedTuple):
    house: ServerRecord
    bans: dict
    groups: dict  # by id
    bots: dict  # by group's id and name

    @classmethod
    def of(cls, house, bans, groups):
        return cls(
            msgspec.structs.replace(house),
            dict(bans),
            {record.id: group_facts(record) for record, _ in groups},
            {(record.id, b.name): BotFacts.of(b) for record, bots in groups for b, _ in bots},
        )

    @classmethod
    def flying(cls, parts):
        groups = [group.stored() for group in parts.game.groups]
        return cls.of(parts.store.record, parts.store.bans, groups)


class SaveFacts(NamedTuple):
    number: int
    owner: str | None  # if it is private
    lasting: bool
    bots: list[BotFacts]
    secrets: set[str]


class Shelves:
    """Reads a host's library as its next start would. A save never changes, so it is read once."""

    def __init__(self, server):
        self._server, self._database = server, sqlite3.connect(server.path)
        self._contents, self._groups = {}, {}

    def close(self):
        self._database.close()

    def saves(self):
        """By ref, the oldest first."""
        rows = self._database.execute(
            "SELECT name || '@' || version, id, private, owner, kept OR key NOT LIKE 'auto:%', "
            "created FROM saves WHERE NOT deleted ORDER BY id"
        ).fetchall()
        return {
            ref: SaveFacts(id, owner if private else None, lasting, *self._read(ref, created))
            for ref, id, private, owner, lasting, created in rows
        }

    def _read(self, ref, created):
        if (ref, created) not in self._contents:
            info, bots = self._server.machine.service.library.load(ref)
            held = secrets_in(msgspec.msgpack.encode([info.rewards, *map(store, bots)]))
            self._contents[ref, created] = [*map(BotFacts.of, bots)], held
        return self._contents[ref, created]

    def game(self):
        def recall(kind, type):
            rows = self._database.execute("SELECT key, value FROM state WHERE kind = ?", (kind,))
            return {key: msgspec.msgpack.decode(value, type=type) for key, value in rows}

        [house] = recall("house", ServerRecord).values()
        records = recall("group", group_jobs.GroupRecord).values()
        flying = [one for one in records if one.owner or one.id == lineup_of(house.mode)]
        return GameFacts.of(house, recall("ban", str), [*map(self._resume, flying)])

    def _resume(self, record):
        service = self._server.machine.service
        newest = "SELECT max(created) FROM saves WHERE key = lower(?)"
        series = f"auto:{service.series_name(record.id)}"
        key = (msgspec.msgpack.encode(record), *self._database.execute(newest, (series,)))
        if self._groups.get(record.id, [None])[0] != key:
            self._groups[record.id] = key, group_jobs.resume(service, record)
        return self._groups[record.id][1]
