"""Match me, and a newcomer's protection, through the gateway."""

import pytest

from neatrumble_server.library.library import Library
from neatrumble_shared.controls import Controls
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Anatomy
from neatrumble_shared.wire.snapshot import unpack
from tests.support.hosts import Host, ask, heard, until


def bots_of(link):
    return ask(link, requests.GetStatus()).bots


def test_a_new_solo_game_matches_its_player_saves_the_best_and_remembers_the_choice(tmp_path):
    with Host(tmp_path, solo=True, bots=1) as server:
        ann = server.join("Ann")
        until(lambda: bots_of(ann)[0].held_to)
        (vega,), saved = bots_of(ann), ask(ann, requests.Save("mine"))
        with Library(server.db) as library:
            mine, starter = (library.load(ref).bots[0] for ref in (saved.ref, "starter"))
        assert mine.champion.genomes[0].digest == starter.champion.genomes[0].digest
        weaker = [one for one in mine.hall_of_fame if one.rating < vega.strength / 2]
        flown = server.parts.game.match.runners[vega.seat].brain
        assert flown.genomes[0].digest in [one.brain.genomes[0].digest for one in weaker]

        ask(ann, requests.Inspect("Vega"))
        assert heard(ann, Anatomy).networks[0].name == "tactics"

        ask(ann, requests.Load("starter-easy"))
        assert not bots_of(ann)[0].matched
        ask(ann, requests.Undo())
        ask(ann, requests.AddBot(preset="default"))
        assert [bot.matched for bot in bots_of(ann)] == [True, True]
        ask(ann, requests.MatchMe(on=False))
        until(lambda: bots_of(ann)[0].held_to is None)
        server.stop()
        assert not any(bot.matched for bot in server.start().status().bots)


def test_it_is_a_level_that_spares_squads_and_whose_name_no_save_can_take(server):
    ann = server.join("Ann")
    assert not any(bot.matched for bot in bots_of(ann))
    assert "under Match me" in ask(ann, requests.Load("Match-Me")).text
    until(lambda: all(bot.held_to for bot in bots_of(ann)))
    ask(ann, requests.Adopt("Vega"))
    until(lambda: [bot.name for bot in bots_of(ann) if bot.held_to is None] == ["Vega"])
    with pytest.raises(UserError, match="is a level"):
        ask(ann, requests.Save("match-me"))


def test_a_newcomer_is_protected_until_they_act(server):
    ann, admin = server.join("Ann"), server.admin()

    def protected():
        ships = unpack(ann.snapshot).ships
        return ships[ships["seat"] == ann.snapshot.own.seat]["protected"][0]

    ask(admin, requests.SetPace(16))
    began = until(lambda: ann.snapshot and ann.snapshot.own.alive and ann.snapshot).tick
    until(lambda: ann.snapshot.tick > began + 600)
    assert protected()
    until(lambda: ann.send_controls(Controls(move_x=0.1)) and not protected())
