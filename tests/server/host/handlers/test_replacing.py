"""Replaced bots are kept if they hold work, and Undo brings them back."""

import pytest

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from tests.support.hosts import Host, ask
from tests.support.saves import small_bot


@pytest.fixture
def small(tmp_path):
    """Paused, and with bots so small that a load takes no time."""
    host = Host(tmp_path, source="pair")
    with host.library() as library:
        library.save("pair", [small_bot(1), small_bot(2, name="Rigel")])
        library.save("trio", [small_bot(3, name=name) for name in ("Rigel", "Ada", "Bo")])
        library.save("one", [small_bot(4)])
    with host:
        ask(host.admin(), requests.SetPace(0))
        yield host


def replaced_by(link, request):
    return ask(link, request).text.rpartition(" ")[2]


def autosaves(link):
    return {save.ref: save for save in ask(link, requests.Browse(autosaves=True)).saves}


def push_out(link):
    for _ in range(22):
        ask(link, requests.Load("one"))


def test_bots_with_work_outlast_any_number_of_loads_and_others_are_thinned(small):
    ann, eve, kept = small.console("Ann"), small.console("Eve"), []
    for work, replacement in (
        (requests.Steer({"mine": 0.7}), requests.Load("pair")),
        (requests.Praise("Vega"), requests.Load("one", "Vega")),
        (requests.Steer({"mine": 0.2}, "Rigel"), requests.Remove("Rigel")),
    ):
        ask(ann, work)
        kept.append(replaced_by(eve, replacement))
    unchanged = replaced_by(eve, requests.Load("one"))
    push_out(eve)
    assert autosaves(ann).keys() >= set(kept)
    assert unchanged not in autosaves(ann)
    ask(ann, requests.Load(kept[0]))
    assert small.status().rewards["mine"] == 0.7


def test_bots_whose_save_was_deleted_count_as_unsaved(small):
    admin = small.admin()
    for deleted in (False, True):
        ask(admin, requests.Steer({"mine": 0.3}))
        saved = ask(admin, requests.Save("for now"))
        if deleted:
            ask(admin, requests.Delete(saved.ref))
        ref = replaced_by(admin, requests.Load("pair"))
        assert autosaves(admin)[ref].kept == deleted


def test_a_chain_of_loaded_autosaves_is_not_pinned_by_a_save(small):
    ann, loaded = small.console("Chain"), []
    for _ in range(6):
        loaded.append(replaced_by(ann, requests.Load("auto:main")))
    ask(ann, requests.Save("end of the chain"))
    ask(ann, requests.Branch(f"{loaded[2]}/Vega", "twig"))
    push_out(small.admin())
    assert not autosaves(ann).keys() & set(loaded[1:])
    ask(ann, requests.Load("twig"))


@pytest.mark.parametrize(
    "load", [requests.Load("one"), requests.Load("trio"), requests.Load("one", "Rigel")]
)
def test_undo_brings_back_the_bots_with_their_sliders(small, load):
    def state():
        status = small.status()
        bots = {bot.name: bot.rewards for bot in status.bots}
        digests = {name: ask(admin, requests.Save("state", bot=name)).digest for name in bots}
        return status.rewards, bots, digests

    ann, admin = small.console("Ann"), small.admin()
    ask(ann, requests.Steer({"mine": 0.7}))
    before = state()
    ask(ann, load)
    ask(ann, requests.Load("pair"))
    assert state() != before
    ask(ann, requests.Undo())
    assert f"undid Ann's load of {load.save}@1" in ask(ann, requests.Undo()).text
    assert state() == before


def test_undo_spares_a_bot_adopted_since_and_never_overrules_a_rollback(small):
    ann, bob = small.console("Ann"), small.console("Bob")
    ask(ann, requests.Steer({"mine": 0.7}))
    ask(ann, requests.Load("one"))
    ask(bob, requests.Adopt("Vega"))
    ask(ann, requests.Undo())
    bots = ask(bob, requests.GetStatus()).bots
    assert [(bot.name, bot.rewards["mine"]) for bot in bots] == [
        ("Altair", 0.7),
        ("Rigel", 0.7),
        ("Vega", 0),
    ]
    ask(small.admin(), requests.RollBack(0))
    with pytest.raises(UserError, match="no load, advice or move"):
        ask(ann, requests.Undo())


def test_at_the_limits_a_replacement_is_refused_until_somebody_deletes(tmp_path):
    quotas = {"replacements": 1, "saves": 1}
    with Host(tmp_path, source="blank", bots=1, kept_autosaves=2, quotas=quotas) as server:
        ann, admin, load = server.join("Ann"), server.admin(), requests.Load("starter-easy")
        ask(admin, requests.SetPace(0))
        ask(ann, requests.Steer({"mine": 0.1}))
        first = replaced_by(ann, load)
        ask(ann, requests.Save("still within the quota of saves"))
        ask(ann, requests.Steer({"mine": 0.2}))
        for request in (load, requests.Remove("Vega")):
            with pytest.raises(UserError, match="1 autosaves of bots that you replaced"):
                ask(ann, request)
        ask(admin, load)
        ask(ann, load)  # these hold no work
        ask(ann, requests.Steer({"mine": 0.3}))
        for request in (load, requests.RollBack(0)):
            with pytest.raises(UserError, match="already keeps 2 autosaves"):
                ask(admin, request)
        assert server.status().rewards["mine"] == 0.3
        ask(admin, requests.Delete(first))
        ask(ann, load)


def test_practice_is_work(tmp_path):
    with Host(tmp_path, source="blank", bots=1) as server:
        admin = server.admin()
        server.finish_lesson()
        ask(admin, requests.SetPractice(0))
        ref = replaced_by(admin, requests.Load("starter-easy"))
        assert autosaves(admin)[ref].kept
