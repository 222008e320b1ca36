import math

import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_client.state.playback import Playback
from neatrumble_server import api
from neatrumble_server.bots.simulation import advance
from neatrumble_server.modes.headless import scenario_on
from neatrumble_server.modes.teams import HoldTheHill
from neatrumble_server.packing import round_state
from neatrumble_server.replays.duels import record_duel
from neatrumble_server.training.duels import duel_rollouts
from neatrumble_server.training.rollouts import set_up
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import load_map
from neatrumble_shared.replay.file import Replay, read_replay
from neatrumble_shared.scenarios import COUNTDOWN, FIGHT, STANDINGS
from tests.support.replays import deaths_shown


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [("starter", "ace", {}), ("miner", "orbiter", {"map": "citadel", "mode": "hill"})],
)
def test_a_recorded_duel_has_the_same_kills_as_its_result(a, b, options, tmp_path, sqlite_url):
    path, options = tmp_path / "duel.replay", options | {"minutes": 1.001, "seed": 3}
    result = api.duel(a, b, record=path, db=sqlite_url, **options)
    assert result == api.duel(a, b, db=sqlite_url, **options)
    replay = read_replay(path)
    deaths = deaths_shown(replay)
    counted = [seat % 2 for seat, by in deaths if by in (-1, seat) or by % 2 != seat % 2]
    assert (counted.count(0), counted.count(1)) == (result.a_lost, result.b_lost) != (0, 0)
    assert [kill.victim.seat for kill in replay.kills] == [seat for seat, _ in deaths]
    assert replay.header.seconds == pytest.approx(60, abs=0.2)
    assert path.stat().st_size < 500_000


def test_between_frames_and_across_blocks_things_are_where_they_were(tmp_path):
    api.duel("hunter", "miner", minutes=0.4, record=tmp_path / "duel.replay")
    playback = Playback(read_replay(tmp_path / "duel.replay"))
    arena, buffers = set_up(duel_rollouts(["hunter"], ["miner"], 0.4, 0)[0])
    advance(arena, buffers, 2)
    ship_errors, shot_errors = [], []
    for tick in range(700):
        playback.seek((tick + 1e-6) / 60)
        state = playback.render_state()
        for seat, ship in state.ships.items():
            if ship.alive:
                ship_errors.append(math.dist(ship[1:3], arena.ships[["x", "y"]][seat].item()))
        flying = {s.serial: (s.x, s.y) for s in arena.shots[: arena.worlds[0].shots]}
        shown = {serial: (x, y) for serial, x, y in state.shots[["serial", "x", "y"]].tolist()}
        assert tick % 2 or shown.keys() == flying.keys()
        shot_errors += [math.dist(shown[n], flying[n]) for n in shown.keys() & flying.keys()]
        advance(arena, buffers, 1)
    assert np.quantile(ship_errors, 0.99) < 1 and np.quantile(shot_errors, 0.99) < 1


def test_the_map_the_teams_and_every_phase_of_a_round_come_back():
    mode = HoldTheHill(winning_score=3)
    scenario = scenario_on(mode, load_map("citadel"))
    scenario = scenario._replace(countdown_seconds=1, standings_seconds=1)
    rollout = duel_rollouts(["hunter"], ["ace"], 0.8, 0, scenario, mode.sides())[1]
    playback, (arena, buffers) = Playback(Replay(record_duel("x", "y", [rollout]))), set_up(rollout)
    assert (playback.world.map.walls, playback.roster.teams) == (scenario.map.walls, ("y", "x"))
    phases = set()
    while not playback.ended:
        advance(arena, buffers, 2)
        real, shown = round_state(arena), playback.render_state().snapshot.state
        assert shown == replace(real, wait=60 * math.ceil(real.wait / 60))
        phases.add(shown.phase)
        playback.seek((playback.frame + 1.01) / 30)
    assert phases == {FIGHT, COUNTDOWN, STANDINGS}


def test_a_duel_too_long_to_record_is_refused_before_it_is_flown(tmp_path):
    with pytest.raises(UserError, match="at most 120 minutes"):
        api.duel("no-such-save", "ace", minutes=121, record=tmp_path / "duel.replay")
    assert not list(tmp_path.iterdir())
