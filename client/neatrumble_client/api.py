"""Joining a live server as a player without a window. See docs/api.md."""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import msgspec
import numpy as np

from neatrumble_client.net.connection import Connection
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.controls import Controls
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Map
from neatrumble_shared.rewards import check_rewards
from neatrumble_shared.rules import TICKS_PER_DECISION, WEAPON_NAMES
from neatrumble_shared.scenarios import PHASES
from neatrumble_shared.views import (
    Asteroid,
    Hill,
    Observation,
    PilotFunction,
    Point,
    Senses,
    Ship,
    Shot,
    View,
    as_function,
    controls_of,
    in_sight,
)
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import ChallengeNews, Roster
from neatrumble_shared.wire.results import Done
from neatrumble_shared.wire.snapshot import Snapshot, unpack
from neatrumble_shared.world import world_of

__all__ = ["Asteroid", "Hill", "Player", "Ship", "Shot", "UserError", "View", "join"]

_POLL_SECONDS = 0.002


def _view(snapshot: Snapshot, roster: Roster, senses: Senses) -> View:
    scene, seat = unpack(snapshot), snapshot.own.seat if snapshot.own else None
    listed = {ship.seat: (ship.name, ship.kind, ship.team) for ship in roster.ships}
    ships = {
        place: Ship(*listed[place], *numbers)
        for place, *numbers in scene.ships[scene.ships["alive"]][
            ["seat", *Ship._fields[3:]]
        ].tolist()
        if place in listed
    }
    me = ships.pop(seat, None)
    others = list(ships.values())
    if me is not None:
        others = in_sight(me, others, world_of(roster.map, roster.room))
    shots = scene.shots[["x", "y", "heading", "weapon", "owner"]].tolist()
    state = snapshot.state
    return View(
        snapshot.tick,
        me,
        others,
        [Asteroid(*row) for row in scene.asteroids[list(Asteroid._fields)].tolist()],
        [Shot(x, y, way, WEAPON_NAMES[weapon], by == seat) for x, y, way, weapon, by in shots],
        snapshot.powerup[:2] if snapshot.powerup else None,
        snapshot.beacon,
        PHASES[state.phase],
        dict(enumerate(state.scores, start=1)) if roster.teams else {},
        Hill(*state.hill, state.holder) if state.hill else None,
        state.wave,
        senses,
    )


class Player(AbstractContextManager["Player"]):
    """Made by `join`. Whatever the server refuses raises UserError with its reason."""

    def __init__(self, link: Connection) -> None:
        self.name, self._link = link.wait_ready().name, link

    @property
    def map(self) -> Map:
        """As it is being played. An admin may change it, and it grows with the ships."""
        assert self._link.roster
        return self._link.roster.map.fitted(self._link.roster.room)

    @property
    def world_size(self) -> float:
        return self.map.size

    def __exit__(self, *_: object) -> None:
        self.leave()

    def views(self, seconds: float = math.inf) -> Iterator[View]:
        """Yield the newest view, up to 30 times a second. A slow reader skips views, never lags.

        They are always of the game: a player leaves a challenge that an admin shows to everybody.
        """
        link, end, seen = self._link, time.monotonic() + seconds, None
        while time.monotonic() < end:
            if link.state == "closed":
                if link.goodbye:
                    raise UserError(link.goodbye.reason)
                return
            if any(isinstance(news, ChallengeNews) and news.stage for news in link.poll()):
                link.request(requests.WatchChallenge(on=False))
            snapshot, roster = link.snapshot, link.roster
            if snapshot is None or roster is None or snapshot is seen:
                time.sleep(_POLL_SECONDS)
            else:
                seen = snapshot
                yield _view(snapshot, roster, Senses(self._sense))

    def _sense(self, sensors: tuple[str, ...], frame: str) -> Observation:
        sensed = self._link.request(requests.Sense(sensors, frame)).result()
        return Observation(np.array(sensed.values, np.float32), complex(*sensed.ahead))

    def pilot(self, function: PilotFunction, seconds: float = math.inf) -> None:
        """Let a function or a policy fly the ship. It decides as often as it would in a duel."""
        decide, last = as_function(function), -math.inf
        for view in self.views(seconds):
            if view.me and not 0 <= view.tick - last < TICKS_PER_DECISION:
                self._link.send_controls(controls_of(decide(view)))
                last = view.tick

    def fly(self, move: Point = (0, 0), fire: Point = (0, 0), mine: bool = False) -> None:
        """Set the sticks, in the world's axes. After 250 ms without a call they go neutral."""
        self._link.send_controls(Controls(*move, *fire, mine))

    def steer(self, squad: str | None = None, **sliders: float) -> None:
        """Move the shared sliders, or those of a squad."""
        self._ask(requests.Steer(check_rewards(sliders), squad=squad))

    def advise(
        self,
        text: str,
        bot: str | None = None,
        squad: str | None = None,
        *,
        pinned: bool = False,
        withdraw: bool = False,
    ) -> str:
        """Give a rule to the shared bots, one bot or a squad. Return what was done."""
        return self._say(requests.Advise(str(parse_rule(text)), bot, squad, pinned, withdraw))

    def praise(self, bot: str) -> str:
        """For its last five seconds. Return what was understood."""
        return self._say(requests.Praise(bot))

    def scold(self, bot: str) -> str:
        return self._say(requests.Praise(bot, good=False))

    def undo(self, squad: str | None = None) -> str:
        return self._say(requests.Undo(squad))

    def vote(self, species: str) -> str:
        return self._say(requests.Vote(species))

    def test_fight(
        self, bot: str | None = None, squad: str | None = None, against: str = "starter"
    ) -> dict[str, Any]:
        return self._ask(requests.TestFight(bot, squad, against))

    def place_beacon(self, spot: Point | None, squad: str | None = None) -> None:
        self._ask(requests.PlaceBeacon(spot and (float(spot[0]), float(spot[1])), squad))

    def choose_team(self, team: str | int) -> None:
        """By its name, or by its number as views give it."""
        assert self._link.roster
        names: dict[object, str] = dict(enumerate(self._link.roster.teams, start=1))
        self._ask(requests.ChooseTeam(names.get(team, str(team))))

    def found_squad(
        self,
        name: str | None = None,
        save: str | None = None,
        size: int | None = None,
        *,
        flying: bool = False,
    ) -> str:
        """From a save, by default `starter`, or from this player's flying. Return its name."""
        return self._say(requests.FoundSquad(name, save, size, flying))

    def invite(self, squad: str, person: str, invited: bool = True) -> None:
        self._ask(requests.Invite(squad, person, invited))

    def challenge(
        self, rival: str | None = None, *, save: str | None = None, squad: str | None = None
    ) -> None:
        """Challenge a squad or a save. The game goes on, and `challenges` tells how it went."""
        self._ask(requests.Challenge(rival, save, squad))

    def answer_challenge(self, challenger: str | None = None, accept: bool = True) -> None:
        self._ask(requests.AnswerChallenge(challenger, accept))

    def challenges(self) -> dict[str, Any]:
        """Those that are open, played or over, and the table of the evening."""
        return self._ask(requests.GetChallenges())

    def disband(self, squad: str) -> None:
        self._ask(requests.Disband(squad))

    def status(self) -> dict[str, Any]:
        return self._ask(requests.GetStatus())

    def save(self, name: str, note: str = "", squad: str | None = None) -> dict[str, Any]:
        """Save the shared bots or a squad, and return once the library has them."""
        return self._ask(requests.Save(name, note, squad=squad))

    def teach(self, name: str | None = None) -> dict[str, Any]:
        """Add a bot that flies as this player did, or teach one's own bot of that name."""
        return self._ask(requests.Teach(name))

    def leave(self) -> None:
        self._link.close()

    def _say(self, request: requests.Request[Done]) -> str:
        return self._link.request(request).result().text

    def _ask(self, request: requests.Request[Any]) -> dict[str, Any]:
        answer: dict[str, Any] = msgspec.to_builtins(self._link.request(request).result())
        del answer["type"]
        return answer


def join(address: str, *, code: str, name: str) -> Player:
    """Take a seat. After a drop the player returns to it by itself."""
    link = Connection(address, code=code, name=name)
    try:
        return Player(link)
    except BaseException:
        link.close()
        raise
