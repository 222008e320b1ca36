"""The modes in which two equal sides can duel or practise."""

from neatrumble_server.modes import GameMode
from neatrumble_server.modes.free_for_all import FreeForAll
from neatrumble_server.modes.teams import HoldTheHill, TeamDeathmatch
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Map
from neatrumble_shared.scenarios import Scenario
from neatrumble_shared.util.spelling import known

HEADLESS_MODES: dict[str, GameMode] = {
    "free": FreeForAll(),
    "teams": TeamDeathmatch(),
    "hill": HoldTheHill(),
}


def headless_mode(name: str) -> GameMode:
    return HEADLESS_MODES[known("mode", name, HEADLESS_MODES)]


def scenario_on(mode: GameMode, map: Map) -> Scenario:
    scenario = mode.scenario()._replace(map=map)
    if scenario.goal == "hill" and map.hill is None:
        raise UserError(f"the map {map.name} has no hill to hold")
    return scenario
