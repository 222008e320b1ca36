"""The table of the evening: the results of challenges, which last until an admin clears them."""

from collections.abc import Iterable

from msgspec.structs import replace

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.standings import Standings
from neatrumble_server.host.records import ChallengeRecord
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_shared.wire.results import TableRow

_MOST_RESULTS = 5000  # as many as the library keeps


def describe_result(record: ChallengeRecord) -> str:
    first, second = record.wins
    a, b = record.challenger.name, record.rival.name
    if first == second:
        return f"{a} and {b} draw {first}:{second}"
    return f"{a} beat {b} {first}:{second}" if first > second else f"{b} beat {a} {second}:{first}"


class Evening:
    def __init__(self, stored: Iterable[ChallengeRecord], store: ServerStore, clock: Clock) -> None:
        self._store, self._clock = store, clock
        self.results: list[ChallengeRecord] = []  # oldest first
        self._standings = Standings()
        for record in sorted(stored, key=lambda record: record.number):
            self._standings.count(record, 1)
            self.results.append(record)

    def add(self, record: ChallengeRecord) -> None:
        record.number = self.results[-1].number + 1 if self.results else 1
        record.time = self._clock.wall()
        self.results.append(record)
        self._standings.count(record, 1)
        self._store.keep("result", str(record.number), record)
        if len(self.results) > _MOST_RESULTS:
            self._standings.count(self.results.pop(0), -1)

    def clear(self) -> None:
        for record in self.results:
            self._store.keep("result", str(record.number), None)
        self.results, self._standings = [], Standings()

    def change_id(self, old: str, new: str) -> None:
        for record in self.results:
            sides = record.challenger, record.rival
            if any(side.owner and side.owner.id == old for side in sides):
                self._standings.count(record, -1)
                record.challenger, record.rival = (
                    replace(side, owner=side.owner and side.owner.changed(old, new))
                    for side in sides
                )
                self._standings.count(record, 1)
                self._store.keep("result", str(record.number), record)

    def table(self) -> list[TableRow]:
        return self._standings.table()
