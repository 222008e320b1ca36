"""Two equal teams, which fight for kills or for the hill."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from neatrumble_server.bots.match import Loadout, Sides
from neatrumble_shared.scenarios import Scenario

Score = Annotated[int, Meta(ge=0, le=10_000)]  # 0: no score wins
Seconds = Annotated[float, Meta(ge=5, le=3600)]


class TwoTeams(Struct, frozen=True, forbid_unknown_fields=True):
    def loadout(
        self, teams: Sequence[int] = (), *, hero: bool = False, person: bool = False
    ) -> Loadout:
        return Loadout(team=min((1, 2), key=teams.count))

    def sides(self) -> Sides:
        return Loadout(team=1), Loadout(team=2)


class TeamDeathmatch(TwoTeams, frozen=True):
    winning_score: Score = 30
    round_seconds: Seconds = 300.0

    def scenario(self) -> Scenario:
        return Scenario(self.winning_score, "team_kills", self.round_seconds)


class HoldTheHill(TwoTeams, frozen=True):
    winning_score: Score = 60  # seconds of holding it
    round_seconds: Seconds = 300.0

    def scenario(self) -> Scenario:
        return Scenario(self.winning_score, "hill", self.round_seconds)
