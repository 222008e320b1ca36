import pytest

from neatrumble_shared.wire import requests
from tests.support.servers import QUIET, Server, ask


@pytest.fixture(scope="session")
def _running(tmp_path_factory):
    options = ("--bots", "3", "--seats", "8", "--from", "blank", "--seed", "1")
    settings = "autosave_seconds = 3600\n"  # one by the clock would change what a rollback finds
    settings += f"{QUIET}[hero]\nswarm = 2\nround_seconds = 5\n[quotas]\nsaves = 3\n"
    settings += "[challenges]\nround_seconds = 5\n"
    with Server(tmp_path_factory.mktemp("server"), *options, settings=settings) as server:
        ask(server.admin(), requests.Save("beginning"))
        yield server


@pytest.fixture
def server(_running):
    """One server for many tests, put back as it began after each."""
    yield _running
    _running.dismiss()
    admin = _running.admin()
    status = ask(admin, requests.GetStatus())
    tidying = [
        requests.SetMode("free"),
        requests.SetPace(1),
        *[requests.Lock(False)] * status.locked,
        *(requests.Kick(person.name) for person in (*status.players, *status.spectators)),
        *(requests.Remove(name) for name in status.partners),
        *(requests.Disband(squad.name) for squad in status.squads),
    ]
    for request in tidying:
        ask(admin, request)
    names = [bot.name for bot in status.bots if bot.rewards == status.rewards]
    if names != [bot.name for bot in status.bots] or names != ["Vega", "Rigel", "Altair"]:
        ask(admin, requests.Load("beginning"))
    ask(admin, requests.Steer(preset="default"))
    assert "Traceback" not in _running.log
