"""The training grounds, who is at each, and the queue for a worker.

A bot or squad has one ground, from its first visit until it leaves the game.
"""

from dataclasses import dataclass

from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.ground import Ground
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.records import ServerRecord
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.codec import encode
from neatrumble_shared.wire.limits import Pace
from neatrumble_shared.wire.messages import GroundClosed, GroundMessage, GroundState
from neatrumble_shared.wire.results import GroundStatus
from neatrumble_shared.wire.text import name_key


@dataclass(eq=False)
class Visit:
    ground: Ground
    picked: int | None = None  # the member whose network is wanted
    has_network: bool = False
    told: GroundState | None = None


class Grounds:
    def __init__(self, game: Game, lobby: Lobby, record: ServerRecord) -> None:
        self._game, self._lobby, self._record = game, lobby, record
        self._first_course = shipped_courses()["beacon"]
        self.all: list[Ground] = []
        self.queue: list[Ground] = []  # running, but without a worker
        self.visits: dict[Participant, Visit] = {}

    def enter(self, user: Participant, trainee: str) -> Ground:
        """`trainee` names a bot, or else a squad."""
        self.tidy()
        game, key = self._game, name_key(trainee)
        bots = {name_key(squad.name): squad.bots[0] for squad in game.squads}
        bots |= {name_key(live.name): live for live in game.all_bots}
        live = bots.get(key) or game.find(trainee)
        ground = next((ground for ground in self.all if live in ground.bots), None)
        if ground is None:
            if live.squad:
                live.squad.require_trainer(user.id)
            ground = Ground(_party(live), self._first_course)
            self.all.append(ground)
        self.visits[user] = Visit(ground)
        self._lobby.set_away(user, True)
        self.tell_changes()
        if user.link and not user.console:
            user.link.send(ground.standing())
        return ground

    def leave(self, user: Participant) -> None:
        self.visits.pop(user, None)
        self._lobby.set_away(user, False)

    def visit_of(self, user: Participant) -> Visit:
        self.tidy()
        if user not in self.visits:
            raise UserError("you are not at a training ground")
        return self.visits[user]

    def helped_by(self, user: Participant) -> Ground:
        """The ground that somebody is at, if they may change it."""
        ground = self.visit_of(user).ground
        if ground.squad:
            ground.squad.require_trainer(user.id)
        return ground

    def visitors(self, ground: Ground) -> dict[Participant, Visit]:
        return {u: visit for u, visit in self.visits.items() if visit.ground is ground and u.link}

    def is_attended(self, ground: Ground) -> bool:
        """One who may only watch does not count, or they could keep a rival from practice."""
        return any(
            ground.is_open_to(user.id) and (user.admin or not self._record.locked)
            for user in self.visitors(ground)
        )

    def set_pace(self, ground: Ground, pace: Pace) -> None:
        ground.pace = pace
        if ground.running and not ground.placed and ground not in self.queue:
            self.queue.append(ground)
        elif not ground.running and ground in self.queue:
            self.queue.remove(ground)

    def next_to_place(self) -> Ground | None:
        """A spare worker gets ready for a ground at which somebody is laying out a course."""
        if self.queue:
            return self.queue.pop(0)
        idle = (g for g in self.all if not (g.placed or g.trouble) and self.is_attended(g))
        return next(idle, None)

    def is_intact(self, ground: Ground) -> bool:
        first = ground.bots[0]
        return first in self._game.all_bots and ground.bots == _party(first)

    def tidy(self) -> None:
        """Follow the line-up. A ship that has another bot now keeps its course, and stops."""
        present = self._lobby.participants
        self.visits = {u: visit for u, visit in self.visits.items() if u.away and u in present}
        for ground in [ground for ground in self.all if not self.is_intact(ground)]:
            self.set_pace(ground, "stop")
            names = {live.name for live in ground.bots}
            if heir := next((live for live in self._game.all_bots if live.name in names), None):
                ground.bots, ground.backed_up, ground.ranking = _party(heir), False, []
                ground.start_afresh()
            else:
                self.send(ground, GroundClosed(f"{ground.name} has left the game"))
                for user in [u for u, visit in self.visits.items() if visit.ground is ground]:
                    self.leave(user)
                self.all.remove(ground)
        trainees: set[LiveBot] = set()
        for ground in self.all:
            if ground.placed or ground.running or self.is_attended(ground):
                trainees.update(ground.bots)
            else:
                ground.backed_up = False  # its bots practise again, each in its own way
        for live in self._game.all_bots:
            live.at_ground = live in trainees

    def status(self, ground: Ground) -> GroundStatus:
        return GroundStatus(
            ground.name,
            ground.bots[0].name,
            ground.squad.owner.name if ground.squad else None,
            ground.pace,
            self.queue.index(ground) + 1 if ground in self.queue else None,
            [user.name for user in self.visitors(ground) if not user.console],
            ground.trouble,
            ground.course,
        )

    def tell_changes(self) -> None:
        for user, visit in self.visits.items():
            if user.link and not user.console:
                ground = visit.ground
                helps = ground.is_open_to(user.id)
                facts = (ground.version, ground.placed, helps, bool(ground.earlier))
                if (state := GroundState(self.status(ground), *facts)) != visit.told:
                    visit.told = state
                    user.link.send(state)

    def send(self, ground: Ground, message: GroundMessage) -> None:
        data = encode(message)
        for user in self.visitors(ground):
            if user.link and not user.console:
                user.link.send_bytes(data)


def _party(live: LiveBot) -> list[LiveBot]:
    return list(live.squad.bots) if live.squad else [live]
