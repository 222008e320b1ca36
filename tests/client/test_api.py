import math
import runpy
import sys
from pathlib import Path

import pytest

from neatrumble_client.api import UserError, join
from neatrumble_server.api import load
from neatrumble_shared.views import as_function
from neatrumble_shared.wire.requests import CallOff, Kick, SetMode, SetPace, ShowChallenge
from tests.support.habits import show_flying
from tests.support.servers import CODE, PATIENCE, Server, ask, until

EXAMPLE = Path(__file__).parents[2] / "examples" / "headless_player.py"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--bots", "3", "--from", "blank") as running:
        yield running


def test_the_example_flies_and_steers(server, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [EXAMPLE.name, server.address, CODE, "0.5"])
    runpy.run_path(EXAMPLE)
    assert capsys.readouterr().out == "Chaser flew among 3 bots\n"
    assert server.status().rewards["approach"] == 0.5


def test_a_player_sees_the_arena_and_its_controls_take_effect(server):
    with join(server.address, code=CODE, name="Script") as player:
        for view in player.views(PATIENCE):
            if view.me is None:
                continue
            # To and fro. A ship that made for the middle would come to rest there.
            way = 1 if view.tick // 180 % 2 else -1
            player.fly(move=(way * 99, 0), fire=(0, 1))
            shots = [shot for shot in view.shots if shot.own]
            if shots and view.me.vx * way > 150 and len(view.ships) > 1:
                break
        else:
            pytest.fail("the ship never obeyed")
    assert (view.me.name, view.me.kind) == ("Script", "person")
    assert shots[-1].heading == pytest.approx(math.pi / 2, abs=0.1)
    distances = [math.hypot(ship.x - view.me.x, ship.y - view.me.y) for ship in view.ships]
    assert distances == sorted(distances)
    assert len(view.asteroids) == 15


def test_a_player_saves_and_hears_refusals(server):
    with pytest.raises(UserError, match="code"):
        join(server.address, code="wrong", name="Guess")
    with join(server.address, code=CODE, name="Keeper") as player:
        saved = player.save("kept", note="by a script")
        assert (saved["name"], saved["version"], saved["author"]) == ("kept", 1, "Keeper")
        with pytest.raises(UserError, match="did you mean 'speed'"):
            player.steer(sped=1)
        with pytest.raises(UserError):
            player.save("x" * 500)
        assert "Keeper" in [person["name"] for person in player.status()["players"]]
        ask(server.admin(), Kick("Keeper", reason="enough"))
        with pytest.raises(UserError, match="enough"):
            list(player.views(PATIENCE))


def test_a_player_founds_and_steers_a_squad(server):
    with join(server.address, code=CODE, name="Founder") as player:
        squad = player.found_squad(save="starter-easy", size=1)
        player.steer(squad, kill=1)
        player.place_beacon((5, 6), squad)
        [mine] = player.status()["squads"]
        assert (mine["name"], mine["rewards"]["kill"], mine["beacon"]) == (squad, 1, (5, 6))
        assert player.save("mine", squad=squad)["private"]
        player.disband(squad)


def test_a_player_has_views_during_a_challenge_even_if_it_is_shown_to_all(server):
    with join(server.address, code=CODE, name="Rival") as player:
        squad, admin = player.found_squad(save="starter-easy", size=1), server.admin()
        player.challenge(save="starter-easy")
        until(lambda: player.challenges()["playing"])
        ask(admin, ShowChallenge())
        shown = player.status()["tick"]
        assert any(view.tick > shown + 10 and view.me for view in player.views(PATIENCE))
        assert player.challenges()["playing"]
        ask(admin, CallOff())
        player.disband(squad)


def test_a_player_teaches_a_bot(server):
    with join(server.address, code=CODE, name="Tutor") as player:
        show_flying(server, player.name, lambda *move: player.fly(move=move))
        assert player.teach("Echo")["name"] == "Echo"
        assert player.status()["bots"][-1]["owner"] == "Tutor"


def test_a_player_sees_the_round_and_chooses_a_team(server):
    with join(server.address, code=CODE, name="Climber") as player:
        plain = next(player.views(PATIENCE))
        assert (plain.hill, plain.scores, plain.wave) == (None, {}, 0)
        ask(server.admin(), SetMode("hill"))
        view = next(
            view for view in player.views(PATIENCE) if view.hill and view.me and view.scores
        )
        assert view.hill[:2] == pytest.approx((player.map.hill.x, player.map.hill.y), abs=1)
        assert [*view.scores] == [1, 2] and view.phase in ("countdown", "fight")
        ask(server.admin(), SetPace(8))  # a change of team costs the wait for a new ship
        for choice, team in ((2, 2), ("orange", 1)):
            player.choose_team(choice)
            assert any(view.me and view.me.team == team for view in player.views(PATIENCE))
        for request in (SetMode("free"), SetPace(1)):
            ask(server.admin(), request)


def test_a_policy_flies_live_by_its_sensors(server):
    policy, shots = load("starter").policy(), []

    def pilot(view):
        shots.extend(shot for shot in view.shots if shot.own)
        if shots:
            player.leave()
            return None
        return as_function(policy)(view)

    with join(server.address, code=CODE, name="Borrowed") as player:
        view = next(view for view in player.views(PATIENCE) if view.me)
        assert view.sense(["self.hull"]).tolist() == [1]
        with pytest.raises(UserError, match="did you mean"):
            view.sense(["self.hul"])
        player.pilot(pilot, PATIENCE)
    assert shots
