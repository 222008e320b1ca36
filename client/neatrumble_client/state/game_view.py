"""All that the arena, the scoreboard and the minimap know of a game, be it live or a replay."""

from neatrumble_client.state.roster import RosterView
from neatrumble_client.state.world import World, world_of
from neatrumble_shared.wire.messages import Roster, Standing, Welcome
from neatrumble_shared.wire.requests import Look
from neatrumble_shared.wire.snapshot import Own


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

    def look(self, look: Look) -> None:
        """Called when another part of the world comes on the screen."""
