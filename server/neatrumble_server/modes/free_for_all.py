"""Everyone against everyone, to a winning score."""

from collections.abc import Sequence
from typing import NamedTuple

from neatrumble_server.bots.match import Loadout
from neatrumble_shared.scenarios import Scenario


class FreeForAll(NamedTuple):
    winning_score: int

    def scenario(self) -> Scenario:
        return Scenario(winning_score=self.winning_score)

    def loadout(self, teams: Sequence[int] = (), *, hero: bool = False) -> Loadout:
        return Loadout()
