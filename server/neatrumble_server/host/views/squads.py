"""Squads as everybody sees them, and as their trainers do."""

from weakref import WeakSet

from msgspec.structs import replace

from neatrumble_server.bots.description import advised
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.views.dials import group_readings
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR
from neatrumble_shared.wire.messages import OwnSquad, OwnSquads, Setting
from neatrumble_shared.wire.results import Advised, SquadStatus


def squad_status(game: Game, squad: Group, person: str | None = None) -> SquadStatus:
    record = squad.record
    assert record.owner is not None
    public = SquadStatus(
        name=squad.name,
        owner=record.owner.name,
        colour=record.colour,
        trainers=[trainer.name for trainer in record.trainers],
        bots=[live.name for live in squad.bots],
        practised=sum(float(r.bot.practised) for r in squad.bots) / SHIP_SECONDS_PER_ARENA_HOUR,
    )
    if not squad.trains(person):
        return public
    dials = group_readings(game.match, squad)
    return replace(public, rewards=dict(squad.rewards), dials=dials, beacon=record.beacon)


def advice_in(group: Group) -> dict[str, list[Advised]]:
    return {live.name: advised(live.bot) for live in group.bots if live.bot.advice}


class TrainerFeed:
    """Sends `OwnSquads`. Those who train no squad get none, so not even its timing tells them."""

    def __init__(self, game: Game, lobby: Lobby) -> None:
        self._game, self._lobby = game, lobby
        self._trainers: WeakSet[Participant] = WeakSet()
        self._waiting: list[Participant] = []

    def refresh(self) -> None:
        trainers = (user for user in self._lobby.people if self._squads_of(user))
        self._waiting = list(dict.fromkeys((*self._waiting, *self._trainers, *trainers)))

    def send_next(self) -> None:
        """One a tick, since measuring a squad's bots takes a while."""
        if self._waiting and (link := (user := self._waiting.pop(0)).link):
            squads = [self._own(squad, user) for squad in self._squads_of(user)]
            (self._trainers.add if squads else self._trainers.discard)(user)
            link.send(OwnSquads(squads))

    def _squads_of(self, user: Participant) -> list[Group]:
        return [squad for squad in self._game.squads if squad.trains(user.id)]

    def _own(self, squad: Group, user: Participant) -> OwnSquad:
        match, movers = self._game.match, squad.record.movers
        return OwnSquad(
            name=squad.name,
            owned=squad.is_owned_by(user.id),
            sliders={
                term: Setting(value, movers.get(term)) for term, value in squad.rewards.items()
            },
            undoable=squad.steps.last,
            beacon=squad.record.beacon,
            behaviour=match.behaviour(squad.seats),
            dials=group_readings(match, squad),
            advice=advice_in(squad),
            flying={live.seat: live.flying(match) for live in squad.bots},
        )
