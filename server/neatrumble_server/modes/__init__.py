"""Game modes. Each has a module here, and a row in `neatrumble_shared.scenarios`."""

from collections.abc import Sequence
from typing import Protocol

from neatrumble_server.bots.match import Loadout, Sides
from neatrumble_shared.scenarios import Scenario


class GameMode(Protocol):
    def scenario(self) -> Scenario:
        """The rules of its rounds. A host adds the map, the countdown and the standings."""

    def loadout(
        self, teams: Sequence[int] = (), *, hero: bool = False, person: bool = False
    ) -> Loadout:
        """For a ship that is about to be seated. `teams` has the team of each one that is.

        A squad's bot counts as a `person`.
        """

    def sides(self) -> Sides:
        """For the two equal sides of a duel or of practice."""
