"""The state of the game, as the messages that tell it."""

import asyncio
import math
from dataclasses import dataclass
from statistics import fmean

from prometheus_client import generate_latest

from neatrumble_server.bots.description import evolved
from neatrumble_server.host.background.practice import Practice
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.cups import Competition
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import LiveBot
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.views import away
from neatrumble_server.host.views.challenges import challenge_news, challenge_status
from neatrumble_server.host.views.dials import bot_readings, group_readings
from neatrumble_server.host.views.rounds import round_status
from neatrumble_server.host.views.squads import advice_in, squad_status
from neatrumble_shared.rules import RULES_VERSION, SHIP_SECONDS_PER_ARENA_HOUR
from neatrumble_shared.scenarios import MODES
from neatrumble_shared.wire.limits import COLOURS
from neatrumble_shared.wire.messages import (
    ChallengeNews,
    Pulse,
    Roster,
    Setting,
    Ship,
    Sliders,
    Standing,
    Welcome,
)
from neatrumble_shared.wire.results import BotStatus, Evolved, Person, Status


def _hours(live: LiveBot) -> float:
    return float(live.bot.practised) / SHIP_SECONDS_PER_ARENA_HOUR


def _bot_ship(live: LiveBot, team: int, hero: bool) -> Ship:
    if (owner := (squad := live.group).owner) is None:
        return Ship(live.seat, live.name, "bot", live.seat % COLOURS, team, hero)
    colour = squad.record.colour
    return Ship(live.seat, live.name, "bot", colour, team, owner=owner.name, squad=squad.name)


@dataclass
class Reports:
    _game: Game
    _lobby: Lobby
    _store: ServerStore
    _practice: Practice
    _challenges: Challenges
    _competition: Competition

    def practised(self) -> float:
        return sum(map(_hours, self._game.all_bots), 0.0)

    def _person(self, user: Participant) -> Person:
        seat = user.seat
        score = 0 if seat is None else int(self._game.match.arena.ships["score"][seat])
        return Person(user.name, seat, user.colour, user.admin, bool(user.link), score)

    def people(self) -> list[Person]:
        return [self._person(user) for user in self._lobby.people]

    def welcome(self, user: Participant) -> Welcome:
        missed = [] if user.console else away.missed(self._game, self._store, user.id)
        seats = self._game.capacity
        return Welcome(self._store.name, user.name, user.admin, seats, RULES_VERSION, missed)

    def roster(self) -> Roster:
        game, lobby, record = self._game, self._lobby, self._store.record
        teams = game.match.arena.ships["team"].tolist()
        hero = lobby.hero or game.hero
        ships = [_bot_ship(r, teams[r.seat], r is hero) for r in game.all_bots]
        ships += [
            Ship(seat, name, "script", seat % COLOURS, teams[seat])
            for name, (seat, _) in game.partners.items()
        ]
        ships += [
            Ship(v.seat, v.name, "person", v.colour, teams[v.seat], v is hero)
            for v in lobby.people
            if v.seat is not None
        ]
        people = self.people()
        goal = game.scenario().winning_score
        return Roster(
            ships,
            people,
            game.mode,
            goal,
            record.locked,
            record.practice,
            self._store.trouble,
            teams=MODES[game.mode].teams,
            map=game.match.scenario.map,
            room=game.match.room,
            matched=game.matched,
            cup=self._competition.cup.phase if self._competition.cup else "",
            squads=[squad_status(game, squad) for squad in game.squads],
        )

    def sliders(self) -> Sliders:
        shared, movers = self._game.shared.rewards, self._game.shared.record.movers
        own = {
            live.name: {
                term: Setting(value, live.meta.movers.get(term))
                for term, value in live.bot.rewards.items()
                if value != shared[term]
            }
            for live in self._game.bots
        }
        return Sliders(
            {term: Setting(value, movers.get(term)) for term, value in shared.items()},
            {name: terms for name, terms in own.items() if terms},
            self._game.shared.steps.last,
            advice_in(self._game.shared),
        )

    def challenge_news(self, *, watching: bool = False) -> ChallengeNews:
        return challenge_news(self._challenges, watching)

    def pulse(self) -> Pulse:
        game = self._game
        kills, deaths = (game.match.arena.ships[name].tolist() for name in ("kills", "deaths"))
        standings = [
            Standing(
                r.seat,
                kills[r.seat],
                deaths[r.seat],
                "" if r.squad else r.flying(game.match),
                _hours(r),
                r.bot.strength,
                held_back=game.match.runners[r.seat].handicap.rating is not None,
            )
            for r in game.all_bots
        ]
        standings += [
            Standing(seat, kills[seat], deaths[seat], recorded=r.seconds, in_sight=r.in_sight)
            for seat, r in game.match.recordings.items()
        ]
        standings += [Standing(s, kills[s], deaths[s]) for s, _ in game.partners.values()]
        behaviour, dials = self._shared_behaviour(), group_readings(game.match, game.shared)
        return Pulse(behaviour, standings, self.practised(), dials)

    def _shared_behaviour(self) -> dict[str, float]:
        return self._game.match.behaviour(live.seat for live in self._game.bots)

    def _bot_status(self, live: LiveBot, person: str | None) -> BotStatus:
        match, bot, seat, squad = self._game.match, live.bot, live.seat, live.squad
        shown, owner = live.group.trains(person), live.group.owner
        rating, worst_against, worst_ratio = bot.strength or (None, None, None)
        found = evolved(bot) if shown else Evolved(None, [], [], [], [])
        return BotStatus(
            name=live.name,
            seat=seat,
            births=bot.births,
            lessons=bot.lessons,
            practised=_hours(live),
            strength=rating,
            worst_against=worst_against,
            worst_ratio=worst_ratio,
            score=int(match.arena.ships["score"][seat]),
            owner=owner.name if owner else None,
            squad=squad.name if squad else None,
            rewards=dict(bot.rewards) if shown else {},
            behaviour=match.behaviour([seat]) if shown else {},
            dials=bot_readings(match, live) if shown else {},
            **found._asdict(),
            matched=live.meta.matched and squad is None,
            held_to=match.runners[seat].handicap.rating,
            flying=[genome.digest for genome in match.runners[seat].genomes],
        )

    def status(self, asker: str | None = None, page: str = "") -> Status:
        """With the sliders of the squads that the asker trains."""
        game, record = self._game, self._store.record
        people, playing = self.people(), self._challenges.playing
        return Status(
            server=self._store.name,
            tick=game.match.tick,
            players=[person for person in people if person.seat is not None],
            spectators=[person for person in people if person.seat is None],
            rewards=dict(game.shared.rewards),
            behaviour=self._shared_behaviour(),
            dials=group_readings(game.match, game.shared),
            bots=[self._bot_status(live, asker) for live in game.all_bots],
            squads=[squad_status(game, squad, asker) for squad in game.squads],
            challenge=challenge_status(playing.record) if playing else None,
            partners=list(game.partners),
            mode=game.mode,
            round=round_status(game.match, self.roster()),
            map=game.map.name,
            world_size=float(game.match.arena.worlds[0].width),
            speed=game.speed,
            locked=record.locked,
            practice=record.practice,
            practised=self.practised(),
            page=page,
            trouble=self._store.trouble,
        )

    def measure(self, metrics: Metrics) -> str:
        """Bring the gauges up to date, and return the page."""
        bots = [live.bot for live in self._game.all_bots]
        strengths = [strength for bot in bots if (strength := bot.strength)]
        metrics.people.set(sum(user.link is not None for user in self._lobby.people))
        metrics.bots.set(len(bots))
        metrics.births.set(sum(bot.births for bot in bots))
        metrics.practised.set(self.practised())
        metrics.strength.set(fmean(s.rating for s in strengths) if strengths else math.nan)
        metrics.worst_ratio.set(min((s.worst_ratio for s in strengths), default=math.nan))
        metrics.saving_works.set(self._store.trouble is None)
        metrics.tasks.set(len(asyncio.all_tasks()))
        return generate_latest(metrics.registry).decode()
