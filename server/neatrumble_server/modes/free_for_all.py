"""Everyone against everyone, to a winning score."""

from collections.abc import Sequence
from typing import NamedTuple

from neatrumble_server.bots.match import NO_TEAMS, Loadout, Sides
from neatrumble_shared.scenarios import Scenario


class FreeForAll(NamedTuple):
    winning_score: int = 0

    def scenario(self) -> Scenario:
        return Scenario(winning_score=self.winning_score)

    def loadout(
        self, teams: Sequence[int] = (), *, hero: bool = False, person: bool = False
    ) -> Loadout:
        return Loadout()

    def sides(self) -> Sides:
        return NO_TEAMS
