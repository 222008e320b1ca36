"""How a round stands, in words, for `status`."""

import math

from neatrumble_server.bots.match import Match
from neatrumble_server.packing import round_state
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import FIGHT, PHASES, STANDINGS
from neatrumble_shared.wire.messages import Roster
from neatrumble_shared.wire.results import RoundStatus, TeamStatus


def round_status(match: Match, roster: Roster) -> RoundStatus:
    state, world = round_state(match.arena), match.arena.worlds[0]
    names = dict(enumerate(roster.teams, start=1))
    teams = [
        TeamStatus(
            name,
            state.scores[team - 1],
            state.wins[team - 1],
            [ship.name for ship in roster.ships if ship.team == team],
        )
        for team, name in names.items()
    ]
    ticks = world.limit_ticks - world.round_ticks if state.phase == FIGHT else state.wait
    endless = state.phase == FIGHT and not world.limit_ticks
    winners = {ship.seat: ship.name for ship in roster.ships} if state.goal == "kills" else names
    return RoundStatus(
        number=int(world.round_number) + 1,
        phase=PHASES[state.phase],
        seconds_left=None if endless else math.ceil(ticks / TICK_RATE),
        winning_score=roster.winning_score,
        teams=teams,
        hill=names.get(state.holder),
        wave=state.wave or None,
        winner=winners.get(state.winner) if state.phase == STANDINGS else None,
    )
