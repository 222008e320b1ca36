"""Squads, through the gateway."""

import json
import re

import msgspec
import pytest

from neatrumble_client.net import transfers
from neatrumble_server.library import files
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Chat, OwnSquads, Pulse, Thoughts
from neatrumble_shared.wire.snapshot import Snapshot
from tests.support.hosts import ask, heard, until

SECRET, SECRET_SPOT = {"kill": 0.73125, "speed": 0.73125}, (731.25, 731.25)


def found(link, name, size=2):
    return ask(link, requests.FoundSquad(name, "beginning", size)).text


def squad(link, name):
    return next(each for each in ask(link, requests.GetStatus()).squads if each.name == name)


def tells(*things):
    """Whether the secret is in them, as a number or in words."""
    text = json.dumps(msgspec.to_builtins(things, builtin_types=[bytes]), default=lambda _: "")
    return bool(re.search(r"\b(0\.73125|731\.25)\b|\+0\.73", text))


def test_a_squad_wears_its_owners_colour_and_name_and_is_on_their_side(server):
    ann, bob = server.join("Ann", colour=5), server.join("Bob")
    assert found(ann, None) == "Ann's squad"
    ask(bob, requests.Adopt("Rigel"))
    until(lambda: len(bob.roster.squads) == 2)
    ships = {ship.name: ship for ship in bob.roster.ships}
    assert {(ships[n].colour, ships[n].owner) for n in ("Ann-1", "Ann-2")} == {(5, "Ann")}
    teams = {name: ship.team for name, ship in ships.items()}
    assert teams["Ann"] == teams["Ann-1"] == teams["Ann-2"] != teams["Bob"] == teams["Rigel"]
    assert teams["Vega"] == 0 and 0 not in (teams["Ann"], teams["Bob"])
    for name in ("Ann's squad", "rigel"):
        ask(server.admin(), requests.Disband(name))
    until(lambda: not any(ship.team for ship in bob.roster.ships))


def test_its_sliders_are_its_own_and_outlast_loads_and_modes(server):
    ann, bob = server.console("Ann"), server.console("Bob")
    found(ann, "Reds")
    ask(ann, requests.Steer({"speed": -1}, squad="reds"))
    ask(ann, requests.Steer({"fire": 0.5}, bot="Reds-2"))
    ask(bob, requests.Steer({"speed": 1}))
    ask(bob, requests.Load("beginning"))
    ask(bob, requests.Undo())
    for mode in ("hero", "free"):
        ask(server.admin(), requests.SetMode(mode))
    bots = ask(ann, requests.GetStatus()).bots
    sliders = [(bot.squad, bot.rewards["speed"], bot.rewards["fire"]) for bot in bots]
    assert sliders == [(None, 1, 0)] * 3 + [("Reds", -1, 0.5)] * 2
    assert ask(ann, requests.Undo("Reds")).text == "undid Ann's setting of fire to +0.50"
    assert squad(ann, "Reds").rewards == DEFAULT_REWARDS | {"speed": -1}


def test_not_even_an_admin_learns_or_moves_its_sliders_by_any_road(server, tmp_path):
    ann, eve = server.join("Keeper"), server.join("Eve", admin=True)
    ask(eve, requests.Inspect("Vega"))
    ask(ann, requests.Adopt("Vega"))
    ask(ann, requests.Steer(SECRET, "Vega"))
    ask(ann, requests.PlaceBeacon(SECRET_SPOT, "Vega"))
    ask(ann, requests.Steer({"kill": 0.1}, "Vega"))
    ask(ann, requests.Undo("Vega"))
    ask(ann, requests.Praise("Vega"))
    ref = ask(ann, requests.Save("secret", squad="Vega")).ref
    autosave = ask(ann, requests.Browse(squad="Vega")).saves[0].ref
    twig = ask(ann, requests.Branch(ref, "secret twig")).ref
    assert tells(heard(ann, OwnSquads, lambda own: own.squads and own.squads[0].beacon))
    assert all(tells(ask(ann, request)) for request in (requests.GetStatus(), requests.Browse()))

    for request in (
        *(requests.Steer({"kill": 0}, "Vega"), requests.Steer({"kill": 0}, squad="Vega")),
        *(requests.Undo("Vega"), requests.PlaceBeacon(None, "Vega"), requests.Praise("Vega")),
        *(requests.Inspect("Vega"), requests.Invite("Vega", "Eve"), requests.Adopt("Vega")),
        *(requests.Save("x", bot="Vega"), requests.Save("x", squad="Vega")),
        *(requests.Load("beginning", "Vega"), requests.Rename("Vega", "Mine")),
        *(requests.Browse(squad="Vega"), requests.Load("beginning", squad="Vega")),
    ):
        with pytest.raises(UserError, match="Vega is Keeper's"):
            ask(eve, request)
    for save in (ref, twig, autosave):
        for request in (
            *(requests.Pull(save), requests.Load(save), requests.AddBot(save=save)),
            *(requests.Branch(save, "x"), requests.Mix("x", (requests.MixPart(save),))),
            *(requests.ListMembers(save), requests.FoundSquad(save=f"{save}/Vega")),
        ):
            with pytest.raises(UserError, match=r"private save|not one of this server's"):
                ask(eve, request)

    def taken_home(save):
        transfers.pull(eve, save, tmp_path / "file", force=True)
        return files.decode((tmp_path / "file").read_bytes())

    asked = (requests.GetStatus(), requests.ReadLog(), requests.Lineage(ref), requests.Browse())
    answers = [ask(eve, request) for request in (*asked, requests.Browse(autosaves=True))]
    ask(server.admin(), requests.Load("beginning"))  # which autosaves
    answers += [taken_home("auto:main"), server.log, server.metrics()]
    ask(ann, requests.Say("that was all"))
    told = []
    until(lambda: told.extend(eve.poll()) or any(isinstance(m, Chat) for m in told))
    assert not tells(answers, told) and not any(isinstance(m, OwnSquads) for m in told)
    assert all(m.beacon is None for m in told if isinstance(m, Snapshot))

    ask(ann, requests.Adopt("Vega", keep=False))
    ask(server.admin(), requests.Save("given back"))
    assert not tells(taken_home("given back"), server.status())


def test_the_invited_see_and_move_its_sliders_until_the_invitation_ends(server):
    ann, bob = server.join("Ann"), server.join("Bob")
    found(ann, "Reds")
    with pytest.raises(UserError, match="unknown person 'Bobb'"):
        ask(ann, requests.Invite("Reds", "Bobb"))
    ask(ann, requests.Invite("Reds", "bob"))
    [own] = heard(bob, OwnSquads).squads
    assert (own.name, own.owned) == ("Reds", False)
    ask(bob, requests.Steer({"mine": 0.4}, squad="Reds"))
    heard(ann, OwnSquads, lambda own: own.squads[0].sliders["mine"].mover == "Bob")
    for request in (requests.Disband("Reds"), requests.Invite("Reds", "Clerk")):
        with pytest.raises(UserError, match="only they can"):
            ask(bob, request)
    ask(bob, requests.Inspect("Reds-1"))
    heard(bob, Thoughts)

    ask(ann, requests.Invite("Reds", "Bob", invited=False))
    heard(bob, OwnSquads, lambda own: not own.squads)
    assert squad(bob, "Reds").rewards is None
    later = []
    until(lambda: later.extend(bob.poll()) or sum(isinstance(m, Pulse) for m in later) > 1)
    assert not any(isinstance(message, Thoughts | OwnSquads) for message in later)


def test_it_is_taken_home_and_resumed_as_one_thing(server, tmp_path):
    ann, laptop = server.console("Packer"), server.console("Laptop")
    found(ann, "Blues")
    ask(ann, requests.Steer(SECRET, squad="Blues"))
    assert ask(ann, requests.Disband("Blues")).text.endswith("is saved as Blues@1")
    saved = transfers.pull(ann, "Blues", tmp_path / "blues.rumble")
    brought = transfers.push(laptop, tmp_path / "blues.rumble")
    assert (brought.ref, brought.private, brought.digest) == ("Blues (2)@1", True, saved.digest)

    ask(server.admin(), requests.SetPace(0))
    ask(laptop, requests.FoundSquad("Blues", brought.ref))
    resumed = squad(laptop, "Blues")
    assert (resumed.bots, resumed.rewards) == (["Blues-1", "Blues-2"], DEFAULT_REWARDS | SECRET)
    assert ask(laptop, requests.Save("again", squad="Blues")).digest == saved.digest
    assert "saved" not in ask(laptop, requests.Disband("Blues")).text


def test_a_load_into_a_member_keeps_the_sliders_and_is_undone(server):
    def digest():
        return ask(ann, requests.Save("member", bot="Reds-1")).digest

    ann = server.console("Loader", admin=True)
    ask(ann, requests.SetPace(0))
    found(ann, "Reds", 1)
    ask(ann, requests.Steer({"mine": 0.4}, squad="Reds"))
    before = digest()
    ask(ann, requests.Load("starter-easy", "Reds-1"))
    assert digest() != before and ask(ann, requests.GetStatus()).bots[-1].rewards["mine"] == 0.4
    ask(ann, requests.Praise("Reds-1"))  # work that the undoing must not lose
    _, kept = ask(ann, requests.Undo("Reds")).text.split("is saved as ")
    assert digest() == before
    with server.library() as library:
        [praised], [easy] = (library.load(ref).bots for ref in (kept, "starter-easy"))
    assert praised.skills.digest == easy.skills.digest and praised.births > easy.births
    ask(ann, requests.Remove("Reds-1"))
    assert not server.status().squads


@pytest.mark.parametrize("banned", [False, True])
def test_a_squad_is_saved_for_its_owner_before_an_admin_releases_it(server, banned):
    name, admin = f"Owner {banned}", server.admin()
    found(owner := server.join(name), name + "s", 1)
    ask(owner, requests.Steer(SECRET, squad=name + "s"))
    if banned:
        ask(admin, requests.Kick(name, ban=True))
        ask(admin, requests.Unban(name))
    else:
        ask(admin, requests.Adopt(f"{name}s-1", keep=False))
    owner = server.console(name)
    ask(owner, requests.FoundSquad("Again", name + "s"))
    assert squad(owner, "Again").rewards == DEFAULT_REWARDS | SECRET


def test_what_cannot_be_founded_is_refused_and_changes_nothing(server):
    ann, bob = server.console("Ann"), server.console("Bob")
    found(ann, "Reds", 3)
    for link, request, reason in (
        (ann, requests.FoundSquad(size=3), "at most 5 bots in all"),
        (bob, requests.FoundSquad(" REDS "), "already a squad called"),
        (bob, requests.FoundSquad(save="beginning", size=3), "needs 3 more seats, and 2"),
        (bob, requests.FoundSquad(save="beginning", size=1), "seats are for people"),
        (server.admin(), requests.FoundSquad(save="beginnin"), "did you mean 'beginning'"),
        (bob, requests.FoundSquad(flying=True), "who is flying"),
        (bob, requests.FoundSquad(size=6), "not valid"),
        (ann, requests.Steer({"kill": 1}, "Vega", squad="Reds"), "not both"),
        (bob, requests.Remove("Reds-1"), "Reds is Ann's"),
        (bob, requests.Adopt("Reds-1", keep=False), "Reds is Ann's"),
        (ann, requests.Disband("Redz"), "unknown squad"),
    ):
        with pytest.raises(UserError, match=reason):
            ask(link, request)
    assert len(server.status().bots) == 6
