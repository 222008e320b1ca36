"""Counting species, and telling of what evolution does to them and to advice."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from neatrumble_server.bots.description import advised, shares_of
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.group import Group
from neatrumble_shared.species import KINDS
from neatrumble_shared.wire.results import Advised

# A species changes its name as its style wavers, so news goes by shares over about a minute.
_SMOOTHING = 0.08
_APPEARS, _GONE, _RULES = 0.12, 0.004, 0.55


@dataclass
class _Count:
    shares: dict[str, float]
    known: set[str]
    leader: str | None
    advice: list[list[Advised]] = field(default_factory=list)


class Census:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._counts: WeakKeyDictionary[Group, _Count] = WeakKeyDictionary()

    def take(self, group: Group) -> None:
        if not (shares := shares_of(group.species)):
            return
        first = _Count(dict.fromkeys(KINDS, 0.0) | shares, set(shares), next(iter(shares)))
        count = self._counts.setdefault(group, first)
        among = f"in {group.name}" if group.owner else "among the bots"
        for kind, share in count.shares.items():
            share = count.shares[kind] = share + _SMOOTHING * (shares.get(kind, 0.0) - share)
            if kind not in count.known and share >= _APPEARS:
                count.known.add(kind)
                self._tell(group, f"saw {kind}s appear {among}")
            elif kind in count.known and share < _GONE:
                count.known.remove(kind)
                self._tell(group, f"saw the {kind}s die out {among}")
            elif kind != count.leader and share >= _RULES:
                count.leader = kind
                self._tell(group, f"saw the {kind}s take over {among}")
        before, count.advice = count.advice, [advised(live.bot) for live in group.bots]
        if before != count.advice:
            self._announcer.group_changed(group)
            for rule in _rules(count.advice, dropped=True) & _rules(before, dropped=False):
                if rule not in _rules(count.advice, dropped=False):
                    text = f'saw evolution drop the advice "{rule}" {among}'
                    self._announcer.tell(group, "", "advice", text)

    def _tell(self, group: Group, text: str) -> None:
        self._announcer.tell(group, "", "species", text, logged=False)


def _rules(advice: list[list[Advised]], *, dropped: bool) -> set[str]:
    return {one.rule for each in advice for one in each if (one.fate == "dropped") == dropped}
