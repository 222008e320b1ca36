"""The rules of the cup: who may enter, what a step costs, and when it is over."""

import secrets
from collections.abc import Iterable

from msgspec.structs import replace

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.cup_records import START, Cup, Cups, Entry, Order, Squad, StoredSquad
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.records import Author, GroupRecord, Owner
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.library.names import BUILT_IN
from neatrumble_shared import cups
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire.results import CupStep, CupWinner, TableRow
from neatrumble_shared.wire.text import name_key

_OPPONENTS = (*SCRIPTED_PILOTS, *BUILT_IN)
_WINNERS_KEPT = 100


class Competition:
    """Whatever changes the cup then calls `changed`, so that it is stored with the next write."""

    def __init__(self, stored: Cups, store: ServerStore, clock: Clock) -> None:
        self.cup, self.winners = stored.latest, stored.winners[-_WINNERS_KEPT:]
        self._store, self._clock = store, clock
        self.squads: dict[str, Squad] = {}  # by key: those that are at hand
        self.training: dict[str, tuple[Squad, float]] = {}  # by entry: so far, and the share done

    def changed(self) -> None:
        """It is a copy, or a write that is waiting could take in a step without its bot."""
        assert self.cup is not None
        entries = [
            replace(one, group=replace(one.group), steps=one.steps[:1], orders=one.orders.copy())
            for one in self.cup.entries
        ]
        self._store.keep("cup", "cup", replace(self.cup, entries=entries))

    def require_none(self) -> None:
        if self.cup and self.cup.phase != "over":
            raise UserError(f"cup {self.cup.number} is not over yet; close it first")

    def open(self, cup: Cup, minutes: float | None, start: Squad, stored: StoredSquad) -> None:
        self.require_none()
        if self.cup:
            self._forget("cup-step", *self.cup.entries)
        cup.number = self.cup.number + 1 if self.cup else 1
        cup.closes = minutes and self._clock.wall() + 60 * minutes
        self.cup, self.squads = cup, {START: start}
        self._store.keep("cup-squad", START, stored)
        if cup.rival is not None:
            name, plans, seed = cups.RIVALS[cup.rival]
            entry = self._add(cup, name, Owner("", "built in"), 4, seed)
            entry.orders = [Order(p, name, {cups.OWN: entry.key(at)}) for at, p in enumerate(plans)]
            entry.spent = cup.budget
        self.changed()

    def while_open(self) -> Cup:
        if self.cup is None:
            raise UserError("there is no cup; an admin can open one")
        due = self.cup.closes is not None and self._clock.wall() >= self.cup.closes
        if self.cup.phase != "open" or due:
            raise UserError(f"cup {self.cup.number} has closed")
        return self.cup

    def entry_of(self, person: str | None) -> Entry | None:
        entries = self.cup.entries if self.cup else []
        return next((entry for entry in entries if Group(entry.group).trains(person)), None)

    def named(self, name: str) -> Entry | None:
        entries = self.cup.entries if self.cup else []
        return next((e for e in entries if name_key(e.group.name) == name_key(name)), None)

    def find(self, name: str) -> Entry:
        if (entry := self.named(name)) is None:
            raise UserError("no squad of that name is in the cup")
        return entry

    def own(self, person: Author) -> Entry:
        self.while_open()
        if (entry := self.entry_of(person.id)) is None:
            raise UserError("you have no squad in the cup; enter one first")
        return entry

    def idle(self, person: Author) -> Entry:
        entry = self.own(person)
        if entry.orders:
            raise UserError(f"{entry.group.name} is still training; wait for that step to end")
        return entry

    def enter(self, person: Author, name: str, colour: int) -> None:
        cup = self.while_open()
        if entry := self.entry_of(person.id):
            raise UserError(f"you are in the cup already, with {entry.group.name}")
        key = name_key(name)
        if self.named(name) or key in (*_OPPONENTS, cups.OWN) or key.startswith("step "):
            raise UserError(f"the name {name} is taken; choose another")
        if len(cup.entries) >= cups.MAX_ENTRANTS:
            raise UserError(f"a cup has at most {cups.MAX_ENTRANTS} squads")
        self._add(cup, name, Owner(person.id, person.name), colour, cup.seed)
        self.changed()

    def remove(self, entry: Entry) -> None:
        cup, keys = self.while_open(), {entry.key(step.number) for step in entry.steps} - {START}
        met = (key for one in cup.entries for order in one.orders for key in order.keys.values())
        if entry.orders or not keys.isdisjoint(met):
            raise UserError(f"{entry.group.name} is in a step of training; wait for that to end")
        cup.entries.remove(entry)
        self._forget("cup-step", entry)
        self._forget("cup-squad", entry)
        self.changed()

    def _add(self, cup: Cup, name: str, owner: Owner, colour: int, seed: int) -> Entry:
        group = GroupRecord(secrets.token_hex(6), {}, name, owner, colour)
        cup.entries.append(entry := Entry(group, seed, [CupStep(0, 0, f"the start: {cup.start}")]))
        return entry

    def opponent(self, entry: Entry, typed: str) -> tuple[str, str | None]:
        """Its name as it is spelled, and if it is a bot in the cup its key."""
        wanted = name_key(typed)
        own = {f"step {number}": entry.key(number) for number in range(len(entry.steps))}
        own[cups.OWN] = entry.key()
        if wanted in (*_OPPONENTS, *own):
            return wanted, own.get(wanted)
        if rival := self.named(typed):
            return rival.group.name, rival.key()
        rivals = (one.group.name for one in self.while_open().entries if one is not entry)
        raise unknown("opponent", typed, (*_OPPONENTS, cups.OWN, *rivals))

    def spend(self, entry: Entry, hours: float) -> None:
        if hours > (left := round(self.while_open().budget - entry.spent, 6)):
            raise UserError(
                f"that takes {hours:g} arena-hours, and {entry.group.name} has {left:g} left"
            )
        if len(entry.steps) > cups.MAX_STEPS:
            raise UserError(f"a squad takes at most {cups.MAX_STEPS} steps")
        entry.spent, entry.trouble = round(entry.spent + hours, 6), ""

    def add_step(self, entry: Entry, step: CupStep, squad: Squad, stored: StoredSquad) -> None:
        if entry.at:
            self.squads.pop(entry.key(), None)
        entry.steps.append(step)
        entry.at = step.number
        self.squads[entry.key()] = squad
        self._store.keep("cup-step", entry.key(), step)
        self._store.keep("cup-squad", entry.key(), stored)
        self.changed()

    def finish(self, cup: Cup, table: list[TableRow], saves: Iterable[str]) -> None:
        """Every squad is a save now, and the bots of its steps are no longer needed."""
        cup.phase, cup.table = "over", table
        for entry, save in zip(cup.entries, saves, strict=True):
            entry.save = save
        self._forget("cup-squad", *cup.entries)
        if table:
            winner = CupWinner(cup.number, table[0].name, table[0].owner or "", self._clock.wall())
            self.winners = [*self.winners[1 - _WINNERS_KEPT :], winner]
            self._store.keep("cup-winner", str(cup.number), winner)
        self.changed()

    def _forget(self, kind: str, *entries: Entry) -> None:
        for entry in entries:
            for number in range(1, len(entry.steps)):
                self._store.keep(kind, entry.key(number), None)

    def change_id(self, old: str, new: str) -> None:
        if (entry := self.entry_of(old)) and not self.entry_of(new):
            group = entry.group
            trainers = [trainer.changed(old, new) for trainer in group.trainers]
            entry.group = replace(group, owner=entry.owner.changed(old, new), trainers=trainers)
            self.changed()
