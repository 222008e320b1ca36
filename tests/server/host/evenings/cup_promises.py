"""What must hold of a cup: its budget, where its bots come from, and its secrets."""

import struct

from neatrumble_server.training import trainer
from tests.server.host.evenings.wishes import CUP_SECRETS


class CupPromises:
    def __init__(self, server):
        self._server = server
        self._knows = {name: {name} for name in CUP_SECRETS}

    def check(self, received, stored):
        competition = self._server.parts.competition
        if (cup := competition.cup) is None:
            return
        kept = (
            self._server.machine.service.journal.recall_one("cup", "cup", type(cup))
            if stored
            else None
        )
        for entry in cup.entries:
            hours = [sum(hours for hours, _ in step.curve) for step in entry.steps]
            ordered = sum(order.plan.arena_hours for order in entry.orders)
            assert sum(hours) + ordered == entry.spent <= cup.budget
            if kept:
                assert entry.spent in [
                    one.spent for one in kept.entries if one.group == entry.group
                ]
            squad, start = (competition.squads.get(entry.key(at)) for at in (None, 0))
            if squad and start:  # a bot from outside would have practice that nobody paid for
                paid = sum(hours) * trainer.SHIP_SECONDS_PER_ARENA_HOUR
                assert squad.bot.practised <= start.bot.practised + paid
            circle = {one.name for one in (entry.owner, *entry.group.trainers)}
            shared = set().union(*(self._knows[name] for name in circle))
            self._knows |= dict.fromkeys(circle, shared)
        if cup.number == 1 and cup.phase != "over":  # from then on, its plans are public
            for person, data in received.items():
                told = {
                    owner
                    for owner, value in CUP_SECRETS.items()
                    if struct.pack(">d", value) in data or f"suicide {value:+.2f}".encode() in data
                }
                assert told <= self._knows[person], f"{person} was told a plan"
