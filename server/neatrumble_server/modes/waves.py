"""People against bots, which come in ever larger waves."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from neatrumble_server.bots.match import Loadout
from neatrumble_server.modes.teams import TwoTeams
from neatrumble_shared.scenarios import ATTACKERS, DEFENDERS, Scenario


class Waves(TwoTeams, frozen=True):
    waves: Annotated[int, Meta(ge=0, le=1000)] = 5  # to beat; 0 for no end
    lives: Annotated[int, Meta(ge=1, le=100)] = 3

    def scenario(self) -> Scenario:
        return Scenario(self.waves, "waves", lives=self.lives)

    def loadout(
        self, teams: Sequence[int] = (), *, hero: bool = False, person: bool = False
    ) -> Loadout:
        return Loadout(team=DEFENDERS if person else ATTACKERS)
