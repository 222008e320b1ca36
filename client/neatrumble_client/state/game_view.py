"""All that the arena, the scoreboard and the minimap know of a game, be it live or a replay."""

from typing import NamedTuple

from neatrumble_client.state.roster import RosterView, team_colour
from neatrumble_client.ui.theme import Colour
from neatrumble_shared.wire.messages import Roster, Standing, Welcome
from neatrumble_shared.wire.requests import Look
from neatrumble_shared.wire.snapshot import Own
from neatrumble_shared.world import World, world_of


class Beacon(NamedTuple):
    spot: tuple[float, float]
    colour: Colour


class GameView:
    def __init__(self, welcome: Welcome, roster: Roster) -> None:
        self.welcome, self.roster = welcome, roster
        self.seats = RosterView(roster)
        self.standings: dict[int, Standing] = {}

    @property
    def world(self) -> World:
        return world_of(self.roster.map, self.roster.room)

    @property
    def own(self) -> Own | None:
        return None

    @property
    def own_seat(self) -> int | None:
        return own.seat if (own := self.own) else None

    @property
    def squad_beacons(self) -> list[Beacon]:
        """Only a squad's trainers are told where its beacon is."""
        return []

    @property
    def own_team(self) -> int:
        """1 or 2, or 0 for a spectator and where there are no sides."""
        seat = self.own_seat
        return self.seats[seat].team if seat is not None and self.roster.teams else 0

    def species_at(self, seat: int) -> str:
        """The name of the species that flies a bot, if this person may know it."""
        return self.standings[seat].species if seat in self.standings else ""

    def team_name(self, team: int) -> str:
        """The roster may lag a moment behind a snapshot of another mode."""
        return dict(enumerate(self.roster.teams, start=1)).get(team, "")

    def team_colour(self, team: int) -> Colour:
        return team_colour(self.roster, team)

    def look(self, look: Look) -> None:
        """Called when another part of the world comes on the screen."""
