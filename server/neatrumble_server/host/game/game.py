"""The match, with a name on every ship that is not a person's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from msgspec.structs import asdict

from neatrumble_server.arena.seating import place_beacon
from neatrumble_server.arena.state import EMPTY
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import unused_name
from neatrumble_server.bots.match import Loadout, Match
from neatrumble_server.host.game.history import History
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.host.records import BotMetadata, Setup, lineup_of
from neatrumble_server.host.settings import Settings
from neatrumble_server.rng import draw_seed
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.maps import OPEN, Map
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import LASER, SHIELD
from neatrumble_shared.scenarios import FIGHT, MODES, Mode, Scenario
from neatrumble_shared.wire.limits import MAX_NAME
from neatrumble_shared.wire.text import name_key, plain_line


@dataclass(eq=False)
class LiveBot:
    """A bot in the game. Loading a save into it makes a new one."""

    bot: Bot
    meta: BotMetadata
    seat: int
    history: History = field(default_factory=History)
    squad: Squad | None = None
    steered: bool = False  # its payments have changed since its last lesson began
    at_ground: bool = False  # it skips practice, so that a blank bot is still blank at Go

    @property
    def name(self) -> str:
        return self.bot.name


class Game:
    def __init__(self, settings: Settings, room: int, seed: int, map: Map = OPEN) -> None:
        self.match = Match(settings.capacity, seed, Scenario(map=map), room=room)
        self.map, self._room_for = map, settings.room
        self.mode: Mode = "free"
        self.speed = 1
        self.setup = Setup()
        self.rewards = dict(DEFAULT_REWARDS)  # the shared sliders
        self.bots: list[LiveBot] = []  # the shared ones; in hero mode, the hero first
        self.squads: list[Squad] = []
        self.partners: dict[str, tuple[int, str]] = {}  # name to seat and pilot
        self.reserved: int | None = None  # seats, while the line-up is changing
        self._game_mode, self._rounds = settings.game_mode, settings.rounds
        self._rng = np.random.default_rng(seed)

    def seed(self) -> int:
        return draw_seed(self._rng) >> 8

    @property
    def free_seats(self) -> int:
        return int((self.match.arena.ships["pilot"] == EMPTY).sum())

    @property
    def lineup(self) -> Mode:
        return lineup_of(self.mode)

    @property
    def has_hero(self) -> bool:
        return MODES[self.mode].has_hero

    @property
    def hero(self) -> LiveBot | None:
        return self.bots[0] if self.has_hero and self.bots else None

    @property
    def all_bots(self) -> list[LiveBot]:
        return [*self.bots, *(live for squad in self.squads for live in squad.bots)]

    @property
    def shared_seats(self) -> list[int]:
        """Of the shared bots and the partners."""
        return [*(live.seat for live in self.bots), *(seat for seat, _ in self.partners.values())]

    @property
    def matched(self) -> bool:
        return any(live.meta.matched for live in self.bots)

    def names(self) -> list[str]:
        return [*(live.name for live in self.all_bots), *self.partners]

    def find(self, name: str) -> LiveBot:
        key = name_key(name)
        for live in self.all_bots:
            if name_key(live.name) == key:
                return live
        raise unknown("bot", name, [live.name for live in self.all_bots])

    def find_squad(self, name: str) -> Squad:
        for squad in self.squads:
            if name_key(squad.name) == name_key(name):
                return squad
        if not self.squads:
            raise UserError("there are no squads yet")
        raise unknown("squad", name, [squad.name for squad in self.squads])

    def loadout(self, *, hero: bool = False, person: bool = False, squad: bool = False) -> Loadout:
        """People are spread over the teams whatever the bots do, since those can be moved."""
        ships = self.match.arena.ships
        teams = ships["team"][ships["person"] if person else ships["pilot"] != EMPTY].tolist()
        return self._game_mode(self.mode).loadout(
            teams, hero=hero and self.has_hero, person=person or squad
        )

    def scenario(self) -> Scenario:
        return self._game_mode(self.mode).scenario()._replace(map=self.map)

    def set_mode(self, mode: Mode) -> None:
        """Its rules wait for `restart_round`, or a side would win before the other is seated."""
        self.mode = mode
        self.match.set_scenario(Scenario(map=self.map))

    def set_map(self, map: Map) -> None:
        self.map = map
        for squad in self.squads:
            squad.record.beacon = None
        self.place_beacon(None)
        self.restart_round()

    def wanted_room(self) -> int:
        return self._room_for(len(self.match.arena.ships) - self.free_seats)

    def refit(self, seat: int, loadout: Loadout) -> None:
        """A ship changes sides when it next spawns, so it leaves the fight now."""
        ship = self.match.arena.ships[seat]
        ship.team, ship.first_weapon = loadout.get("team", 0), loadout.get("weapon", LASER)
        ship.full_shield, ship.alive = loadout.get("shield", SHIELD), False

    def park(self, seat: int) -> None:
        """Keep a ship out of the arena, with its seat and score."""
        ship = self.match.arena.ships[seat]
        ship.alive, ship.parked = False, True

    def unpark(self, seat: int) -> None:
        ship = self.match.arena.ships[seat]
        if ship.parked:
            ship.parked, ship.respawn_wait = False, 0

    def restart_round(self) -> None:
        """Everybody who is not parked spawns afresh."""
        self.match.set_scenario(self.scenario()._replace(**asdict(self._rounds)))
        if not MODES[self.mode].teams:  # with no sides to line up, the first round begins at once
            self.match.arena.worlds[0].phase = FIGHT

    def add_bot(
        self, bot: Bot, meta: BotMetadata, people: list[str], squad: Squad | None = None
    ) -> LiveBot:
        """Seat a bot, under another name if its own is taken."""
        bot.name = self._free_name(bot.name, [*self.names(), *people])
        seat = self.match.add_bot(
            bot, **self.loadout(hero=not (self.bots or squad), squad=squad is not None)
        )
        live = LiveBot(bot, meta, seat)
        self._join(live, squad)
        return live

    def replace_bot(self, old: LiveBot, bot: Bot, meta: BotMetadata) -> None:
        """The ship keeps its name, its score and its squad."""
        bot.name, bots = old.name, old.squad.bots if old.squad else self.bots
        self.match.replace_bot(old.seat, bot)
        bots[bots.index(old)] = LiveBot(bot, meta, old.seat, old.history, old.squad)

    def update_bot(self, live: LiveBot, bot: Bot) -> None:
        """For the same bot come back from training, so moves of its sliders can still be undone."""
        self.match.replace_bot(live.seat, bot)
        live.bot = bot

    def remove_bot(self, live: LiveBot) -> None:
        self._leave(live)
        self.match.remove(live.seat)

    def transfer(self, live: LiveBot, squad: Squad | None) -> None:
        """Move a bot into a squad, or with None among the shared bots."""
        self._leave(live)
        self._join(live, squad)

    def _join(self, live: LiveBot, squad: Squad | None) -> None:
        """A squad is in the game for as long as it has a bot."""
        live.squad = squad
        (squad.bots if squad else self.bots).append(live)
        if squad and squad not in self.squads:
            self.squads.append(squad)

    def _leave(self, live: LiveBot) -> None:
        (live.squad.bots if live.squad else self.bots).remove(live)
        self.squads = [squad for squad in self.squads if squad.bots]

    def require_spare(self, live: LiveBot) -> None:
        """Before a shared bot is taken away."""
        if self.has_hero and (live is self.hero or len(self.bots) == 2):
            raise UserError("hero mode needs its hero, and one bot in the swarm")

    def add_partner(self, pilot: str, people: list[str]) -> str:
        seat = self.match.add_pilot(pilot, **self.loadout())
        taken = {name_key(name) for name in (*self.names(), *people)}
        names = (pilot if number == 1 else f"{pilot}-{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        self.partners[name] = (seat, pilot)
        return name

    def remove_partner(self, name: str) -> None:
        self.match.remove(self.partners.pop(name)[0])

    def place_beacon(self, spot: tuple[float, float] | None) -> None:
        place_beacon(self.match.arena, spot)
        self.setup.beacon = spot
        for squad in self.squads:
            place_beacon(self.match.arena, squad.record.beacon, squad.seats)

    def require_seats(self, needed: int) -> None:
        if needed > self.free_seats:
            seats = len(self.match.arena.ships)
            raise UserError(
                f"that needs {needed} more seats, and {self.free_seats} of the {seats} are free"
            )

    @contextmanager
    def changing(self, seats: int) -> Iterator[None]:
        """Bots go and come one a tick. Meanwhile nobody takes their seats, or notes the gaps."""
        self.reserved = seats
        try:
            yield
        finally:
            self.reserved = None

    def written_setup(self) -> Setup:
        if self.reserved is not None:
            return self.setup
        self.setup.bots = {live.name: live.meta for live in self.bots}
        self.setup.partners = [pilot for _, pilot in self.partners.values()]
        self.setup.empty = not self.bots
        return self.setup

    @staticmethod
    def _free_name(wanted: str, taken: list[str]) -> str:
        name = plain_line(wanted)[:MAX_NAME].strip()
        if name and name_key(name) not in map(name_key, taken):
            return name
        return unused_name(taken)
