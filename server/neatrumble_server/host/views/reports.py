"""The state of the game, as the messages that tell it."""

import asyncio
import math
from statistics import fmean

from neatrumble_server.host.game.game import LiveBot
from neatrumble_server.host.game.lobby import Participant
from neatrumble_server.host.hall import Hall
from neatrumble_shared.rules import RULES_VERSION, SHIP_SECONDS_PER_ARENA_HOUR
from neatrumble_shared.wire.limits import COLOURS
from neatrumble_shared.wire.messages import Pulse, Roster, Setting, Ship, Sliders, Standing, Welcome
from neatrumble_shared.wire.results import BotStatus, Person, Status


def _hours(live: LiveBot) -> float:
    return float(live.bot.practised) / SHIP_SECONDS_PER_ARENA_HOUR


def practised(hall: Hall) -> float:
    return sum(map(_hours, hall.game.bots), 0.0)


def _owner(live: LiveBot) -> str | None:
    return live.meta.owner.name if live.meta.owner else None


def _person(hall: Hall, participant: Participant) -> Person:
    seat = participant.seat
    score = 0 if seat is None else int(hall.game.match.arena.ships["score"][seat])
    return Person(
        participant.name, seat, participant.colour, participant.admin, bool(participant.link), score
    )


def welcome(hall: Hall, participant: Participant) -> Welcome:
    arena = hall.game.match.arena
    missed = [] if participant.console else hall.store.missed(participant.id)
    size, seats = float(arena.worlds[0].width), len(arena.ships)
    return Welcome(
        hall.library.name, participant.name, participant.admin, size, seats, RULES_VERSION, missed
    )


def roster(hall: Hall) -> Roster:
    game, lobby, record = hall.game, hall.lobby, hall.store.record
    teams = game.match.arena.ships["team"].tolist()
    hero = lobby.hero or game.hero
    ships = [
        Ship(r.seat, r.name, "bot", r.seat % COLOURS, teams[r.seat], r is hero, _owner(r))
        for r in game.bots
    ]
    ships += [
        Ship(seat, name, "script", seat % COLOURS, teams[seat])
        for name, (seat, _) in game.partners.items()
    ]
    ships += [
        Ship(v.seat, v.name, "person", v.colour, teams[v.seat], v is hero)
        for v in lobby.people
        if v.seat is not None
    ]
    people = [_person(hall, participant) for participant in lobby.people]
    goal = game.scenario().winning_score
    return Roster(ships, people, game.mode, goal, record.locked, record.practice, hall.trouble)


def sliders(hall: Hall) -> Sliders:
    shared, movers = hall.game.rewards, hall.game.setup.movers
    own = {
        live.name: {
            term: Setting(value, live.meta.movers.get(term))
            for term, value in live.bot.rewards.items()
            if value != shared[term]
        }
        for live in hall.game.bots
    }
    return Sliders(
        {term: Setting(value, movers.get(term)) for term, value in shared.items()},
        {name: terms for name, terms in own.items() if terms},
        bool(hall.steering.moves),
    )


def pulse(hall: Hall) -> Pulse:
    game = hall.game
    kills, deaths = (game.match.arena.ships[name].tolist() for name in ("kills", "deaths"))
    standings = [
        Standing(r.seat, kills[r.seat], deaths[r.seat], r.bot.births, _hours(r), r.bot.strength)
        for r in game.bots
    ]
    others = [*game.match.recordings, *(seat for seat, _ in game.partners.values())]
    standings += [Standing(seat, kills[seat], deaths[seat]) for seat in others]
    busy = [live.name for live in hall.practising]
    return Pulse(game.match.behaviour(), standings, practised(hall), busy)


def _bot_status(hall: Hall, live: LiveBot) -> BotStatus:
    match, bot, seat = hall.game.match, live.bot, live.seat
    return BotStatus(
        name=live.name,
        seat=seat,
        births=bot.births,
        lessons=bot.lessons,
        practised=_hours(live),
        strength=bot.strength,
        score=int(match.arena.ships["score"][seat]),
        owner=_owner(live),
        rewards=dict(bot.rewards),
        behaviour=match.behaviour([seat]),
        flying=[genome.digest for genome in match.runners[seat].brain.genomes],
    )


def status(hall: Hall) -> Status:
    game, record = hall.game, hall.store.record
    people = [_person(hall, participant) for participant in hall.lobby.people]
    return Status(
        server=hall.library.name,
        tick=game.match.tick,
        players=[person for person in people if person.seat is not None],
        spectators=[person for person in people if person.seat is None],
        rewards=dict(game.rewards),
        behaviour=game.match.behaviour(),
        bots=[_bot_status(hall, live) for live in game.bots],
        partners=list(game.partners),
        mode=game.mode,
        speed=game.speed,
        locked=record.locked,
        practice=record.practice,
        practised=practised(hall),
        trouble=hall.trouble,
    )


def measure(hall: Hall) -> None:
    """Bring the gauges up to date."""
    metrics, bots = hall.metrics, [live.bot for live in hall.game.bots]
    strengths = [bot.strength for bot in bots if bot.strength is not None]
    metrics.people.set(sum(participant.link is not None for participant in hall.lobby.people))
    metrics.bots.set(len(bots))
    metrics.births.set(sum(bot.births for bot in bots))
    metrics.practised.set(practised(hall))
    metrics.strength.set(fmean(strengths) if strengths else math.nan)
    metrics.saving_works.set(hall.trouble is None)
    metrics.tasks.set(len(asyncio.all_tasks()))
