"""Sliders, inspection, the line-up and hero mode, through the gateway."""

import math

import pytest

from neatrumble_server.knowledge.files import examples
from neatrumble_server.modes.hero import HERO_TEAM, SWARM_TEAM
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS
from neatrumble_shared.rewards import DEFAULT_REWARDS, TEMPERAMENTS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Anatomy, Curves, Notice, Pulse, Thoughts
from neatrumble_shared.wire.snapshot import Snapshot, unpack
from tests.support.hosts import ask, heard, until


def sliders(server, term):
    return [bot.rewards[term] for bot in server.status().bots]


def test_a_drag_is_one_line_of_the_log_and_one_undo(server):
    ann, bob = server.join("Dragger"), server.join("Bob")
    ask(bob, requests.Steer({"fire": 0.3}, bot="rigel"))
    drag = [ann.request(requests.Steer({"fire": -step / 10})) for step in range(1, 11)]
    drag[-1].result()
    assert sliders(server, "fire") == [-1, -1, -1]
    entry = heard(bob, Notice, lambda notice: notice.entry.text == "set fire to -1.00").entry
    assert entry.who == "Dragger"
    log = ask(bob, requests.ReadLog()).entries
    moves = sum(entry.who == "Dragger" and entry.action == "steer" for entry in log)
    assert moves == 1
    ask(bob, requests.Undo())
    assert sliders(server, "fire") == [0, 0.3, 0]
    until(lambda: ann.sliders.bots and ann.sliders.bots["Rigel"]["fire"].mover == "Bob")


def test_a_preset_sets_every_slider_and_mistakes_change_nothing(server):
    link = server.join("Ann")
    for request, hint in (
        (requests.Steer({"kill": 1, "sped": 1}), "did you mean 'speed'"),
        (requests.Steer({"kill": 1}, bot="Vegga"), "Vega"),
        (requests.Steer(preset="snipr"), "did you mean 'sniper'"),
    ):
        with pytest.raises(UserError, match=hint):
            ask(link, request)
    assert server.status().rewards == DEFAULT_REWARDS
    ask(link, requests.Steer(preset="Pacifist"))
    assert all(bot.rewards == TEMPERAMENTS["pacifist"] for bot in server.status().bots)
    assert heard(link, Pulse).behaviour.keys() == DEFAULT_REWARDS.keys()


def test_a_scolded_genome_makes_way(server):
    admin = server.admin()
    ask(admin, requests.SetPace(16))
    start = server.status().tick
    until(lambda: server.status().tick > start + 1500)
    ask(admin, requests.SetPace(0))
    before = server.status().bots[0].flying
    for _ in range(3):
        ask(admin, requests.Praise("Vega", good=False))
        if server.status().bots[0].flying != before:
            return
    pytest.fail("the same genome still flies")


def test_the_inspector_shows_a_machines_network_state_senses_and_curves(server):
    link = server.join("Ann")
    assert "duellist" in ask(link, requests.ListExamples()).names
    name = ask(link, requests.AddBot(machine=examples()["duellist"])).text
    ask(link, requests.PlaceBeacon((300, 1e5)))
    ask(link, requests.Inspect(name))
    tactics, network = heard(link, Anatomy).networks
    assert len(tactics.ranking) > 10 and not network.ranking
    assert max(target for _, target, _ in network.links) < len(network.depths)

    seen = heard(link, Thoughts, lambda thoughts: thoughts.sightings)
    assert f"next.{seen.thoughts[1].state}" in network.outputs
    [beacon] = [sighting for sighting in seen.sightings if sighting.slot == "beacon"]
    assert math.dist((beacon.x, beacon.y), (300, link.roster.map.size)) < 1
    ask(link, requests.Steer({"beacon": 1.0}))
    assert heard(link, Curves, lambda curves: curves.marks[1:]).marks[1][1] == "beacon to +1.00"


def test_bots_are_designed_and_removed_and_a_removed_one_can_be_had_back(server):
    link = server.join("Designer")
    design = requests.AddBot("Moth", layout=LAYOUTS["modular"], selection="iterative")
    assert ask(link, design).text == "Moth"
    ask(link, requests.Inspect("moth"))
    anatomy = heard(link, Anatomy)
    assert [network.name for network in anatomy.networks] == ["move", "shoot"]
    for request, reason in (
        (design, "already called Moth"),
        (requests.AddBot(machine="start = "), "not valid TOML"),
        (requests.AddBot(example="/etc/hostname"), "unknown example"),
    ):
        with pytest.raises(UserError, match=reason):
            ask(link, request)
    kept = ask(link, requests.Remove("Moth")).text.rpartition(" ")[2]
    assert ask(link, requests.AddBot(save=f"{kept}/Moth")).text == "Sirius"
    assert ask(link, requests.Save("moth", bot="Sirius")).bots[0].modules == ["move", "shoot"]
    names = [ask(link, requests.AddPartner("Ace")).text for _ in range(3)]
    assert names == ["ace", "ace-2", "ace-3"]
    ask(link, requests.AddBot())
    assert server.status().partners == ["ace", "ace-2"]


def test_a_person_becomes_the_hero_and_the_other_bots_wait_for_their_mode(server):
    admin, ann, bob = server.admin(), server.join("Heroine"), server.join("Bob")
    ask(admin, requests.Steer({"mine": 0.4}))
    rounds = until(lambda: bob.snapshot).round
    ask(admin, requests.SetMode("hero"))
    ask(ann, requests.BeHero())
    assert heard(bob, Snapshot, lambda snapshot: snapshot.round_ticks_left).round == rounds
    with pytest.raises(UserError, match="Heroine is the hero"):
        ask(bob, requests.BeHero())
    until(lambda: any(ship.hero and ship.name == "Heroine" for ship in bob.roster.ships))
    ships = {ship.name: ship for ship in bob.roster.ships}
    assert (ships["Heroine"].team, ships["Bob"].team) == (HERO_TEAM, SWARM_TEAM)

    def flying(name):
        rows = unpack(bob.snapshot).ships
        return rows[rows["seat"] == ships[name].seat]["alive"].any()

    assert flying("Heroine") and not flying("Hero")
    first = bob.snapshot.round
    ask(admin, requests.SetPace(16))
    until(lambda: bob.snapshot.round > first + 1)
    assert not flying("Hero")
    ann.close()
    until(lambda: flying("Hero"))

    ask(admin, requests.SetMode("free"))
    assert sliders(server, "mine") == [0.4] * 3
    until(lambda: bob.roster.mode == "free" and not any(ship.team for ship in bob.roster.ships))
    assert bob.snapshot.round_ticks_left is None


def test_a_long_list_of_sensors_counts_as_several_requests(server):
    ann = server.join("Ann")
    wide = requests.Sense(tuple(f"ship1.near[radius={50 + n}]" for n in range(512)))
    assert len(ask(ann, wide).values) == 512
    with pytest.raises(UserError, match="slow down"):
        for _ in range(100):
            ask(ann, wide)
