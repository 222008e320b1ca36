"""The match, with a name on every ship that is not a person's."""

import secrets
from collections.abc import Sequence
from itertools import count

import numpy as np
from msgspec.structs import asdict

from neatrumble_server.arena.seating import place_beacon
from neatrumble_server.arena.state import EMPTY
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import unused_name
from neatrumble_server.bots.match import Loadout, Match
from neatrumble_server.host.game.group import Group, LiveBot
from neatrumble_server.host.records import GroupRecord, Recruits, lineup_of
from neatrumble_server.host.settings import Settings
from neatrumble_server.rng import draw_seed
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.maps import OPEN, Map
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import LASER, SHIELD
from neatrumble_shared.scenarios import FIGHT, MODES, Mode, Scenario
from neatrumble_shared.wire.limits import MAX_NAME
from neatrumble_shared.wire.text import name_key, plain_line


class Game:
    def __init__(self, settings: Settings, room: int, seed: int, map: Map = OPEN) -> None:
        self.match = Match(settings.capacity, seed, Scenario(map=map), room=room)
        self.map, self._room_for = map, settings.room
        self.mode: Mode = "free"
        self.speed = 1
        self.shared = Group(GroupRecord("free", dict(DEFAULT_REWARDS)))
        self.squads: list[Group] = []
        self.partners: dict[str, tuple[int, str]] = {}  # name to seat and pilot
        self._game_mode, self._rounds = settings.game_mode, settings.rounds
        self._rng = np.random.default_rng(seed)

    def seed(self) -> int:
        return draw_seed(self._rng) >> 8

    @property
    def capacity(self) -> int:
        return len(self.match.arena.ships)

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
    def groups(self) -> list[Group]:
        return [self.shared, *self.squads]

    @property
    def bots(self) -> list[LiveBot]:
        """The shared ones."""
        return self.shared.bots

    @property
    def all_bots(self) -> list[LiveBot]:
        return [live for group in self.groups for live in group.bots]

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

    def squad_called(self, name: str) -> Group | None:
        return next((one for one in self.squads if name_key(one.name) == name_key(name)), None)

    def find_group(self, squad: str | None) -> Group:
        """A squad, or with None the shared bots."""
        if group := self.shared if squad is None else self.squad_called(squad):
            return group
        if not self.squads:
            raise UserError("there are no squads yet")
        raise unknown("squad", squad or "", [one.name for one in self.squads])

    def target(self, bot: str | None, squad: str | None) -> tuple[Group, LiveBot | None]:
        """What a request is about: a bot, a squad, or with neither the shared bots."""
        if bot is None:
            return self.find_group(squad), None
        if squad is not None:
            raise UserError("name a bot or a squad, not both")
        live = self.find(bot)
        return live.group, live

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
        for group in self.groups:
            group.record.beacon = None
        self.place_beacons()
        self.restart_round()

    def wanted_room(self) -> int:
        return self._room_for(self.capacity - self.free_seats)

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

    def exchange(
        self,
        group: Group,
        leaving: Sequence[LiveBot],
        coming: Recruits,
        people: Sequence[str],
        to: Group | None = None,
    ) -> list[LiveBot]:
        """Seat bots in `to`, or in the same group. Only `Groups.replace` lets any leave.

        One that comes takes its namesake's ship, with its curve and its course. Otherwise it gets
        a new ship, and another name if its own is taken.
        """
        to, names = to or group, [bot.name for bot, _ in coming]
        ships, whole = {live.name: live for live in leaving}, len(leaving) == len(group.bots)
        for live in leaving:
            if to is not group or live.name not in names:
                group.bots.remove(live)
            if live.name not in names:
                self.match.remove(live.seat)
        if to.owner and to not in self.squads:
            self.squads.append(to)
        came = []
        for bot, meta in coming:
            if to.owner:
                bot.steer(to.rewards)
                meta.rest, meta.movers = 0.0, {}  # only a level's shared bots are held back
            if ship := ships.pop(bot.name, None):
                if (to is group or to.owner) and ship.bot.draft not in (None, bot.draft):
                    bot.draft = ship.bot.draft
                    meta.edit()
                self.update_bot(ship, bot)
                meta.curve = ship.meta.curve
                ship.meta, ship.group, ship.steered = meta, to, False
            else:
                self.make_way()
                bot.name = _free_name(bot.name, [*self.names(), *people], names)
                if meta.curve in ("", *(live.meta.curve for live in self.all_bots)):
                    meta.curve = f"bot/{secrets.token_hex(6)}"
                loadout = self.loadout(hero=not (to.bots or to.owner), squad=bool(to.owner))
                ship = LiveBot(bot, meta, self.match.add_bot(bot, **loadout), to)
            if ship not in to.bots:
                to.bots.append(ship)
            ship.sign()
            came.append(ship)
        if whole and to is group:
            group.bots = came.copy()  # in the order in which they were saved
        self.squads = [squad for squad in self.squads if squad.bots]
        group.revision, to.revision = group.revision + 1, to.revision + 1
        self.place_beacons()
        return came

    def update_bot(self, live: LiveBot, bot: Bot) -> None:
        self.match.replace_bot(live.seat, bot)
        live.bot, live.species = bot, {}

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
        self._note_partners()
        return name

    def remove_partner(self, name: str) -> None:
        self.match.remove(self.partners.pop(name)[0])
        self._note_partners()

    def _note_partners(self) -> None:
        self.shared.record.partners = [pilot for _, pilot in self.partners.values()]

    def place_beacons(self) -> None:
        """As the groups' records have them. People see the shared one."""
        place_beacon(self.match.arena, self.shared.record.beacon)
        for squad in self.squads:
            place_beacon(self.match.arena, squad.record.beacon, squad.seats)

    def require_seats(self, needed: int) -> None:
        if needed > (free := self.free_seats + len(self.partners)):
            raise UserError(
                f"that needs {needed} more seats, and {free} of the {self.capacity} are free"
            )

    def make_way(self) -> None:
        """People and bots come first: in a full arena, the newest sparring partner leaves."""
        if self.partners and not self.free_seats:
            self.remove_partner(list(self.partners)[-1])


def _free_name(wanted: str, taken: list[str], reserved: list[str]) -> str:
    name = plain_line(wanted)[:MAX_NAME].strip()
    if name and name_key(name) not in map(name_key, taken):
        return name
    return unused_name([*taken, *reserved])
