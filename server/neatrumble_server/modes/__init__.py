"""Game modes. Each has a module here, and a row in `neatrumble_shared.scenarios`."""

from collections.abc import Sequence
from typing import Protocol

from neatrumble_server.bots.match import Loadout
from neatrumble_shared.scenarios import Scenario


class GameMode(Protocol):
    def scenario(self) -> Scenario: ...

    def loadout(self, teams: Sequence[int] = (), *, hero: bool = False) -> Loadout:
        """For a ship that is about to be seated. `teams` has the team of each one that is."""
