"""Challenges, over the wire."""

import pytest

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import ChallengeFrame, ChallengeNews
from neatrumble_shared.wire.snapshot import Snapshot, unpack
from tests.support.servers import ask, heard, until


@pytest.fixture
def rivals(server):
    links = server.join("Ann", role="console"), server.join("Bob", role="console")
    for link, name in zip(links, ("Reds", "Blues"), strict=True):
        ask(link, requests.FoundSquad(name, "beginning", 1))
    yield links
    for request in (requests.CallOff(), requests.ClearTable()):
        ask(server.admin(), request)


def board(link):
    return ask(link, requests.GetChallenges())


def test_only_the_rivals_trainers_answer_and_a_latecomer_watches_too(server, rivals):
    ann, bob = rivals
    eve = server.join("Eve", role="console")
    ask(server.admin(), requests.SetPace(0))
    for link, request, reason in (
        (eve, requests.Challenge("Reds"), "found one first"),
        (bob, requests.Challenge("Blues", squad="Reds"), "Reds is Ann's"),
        (ann, requests.Challenge("Reds"), "cannot challenge itself"),
        (ann, requests.Challenge(), "either a squad or a save"),
        (ann, requests.Challenge(save="auto:main squads"), "not one of this server's"),
        (bob, requests.AnswerChallenge(), "no such challenge"),
    ):
        with pytest.raises(UserError, match=reason):
            ask(link, request)
    for link, verb in ((bob, "declined"), (ann, "withdrew")):
        ask(ann, requests.Challenge("blues"))
        assert ask(link, requests.AnswerChallenge(accept=False)).text.startswith(verb)
    ask(ann, requests.Challenge("blues"))
    for link in (ann, eve):
        with pytest.raises(UserError, match="no such challenge"):
            ask(link, requests.AnswerChallenge("Reds"))
    assert ask(bob, requests.Challenge("Reds")).text == "accepted the challenge of Reds to Blues"

    until(lambda: server.status().challenge)
    late = server.join("Late")
    stage = heard(late, ChallengeNews, lambda news: news.stage).stage
    assert stage.teams == ("Reds", "Blues")
    frame = heard(late, ChallengeFrame)
    assert len(unpack(frame.snapshot).ships) == 10 and late.snapshot is None
    ask(server.admin(), requests.CallOff())
    assert heard(late, Snapshot).own and not board(ann).results


def test_a_round_robin_and_a_save_fill_the_table(server, rivals):
    ann, admin = rivals[0], server.admin()
    ask(admin, requests.SetPace(16))
    ask(ann, requests.Challenge(save="beginning"))
    assert ask(admin, requests.RoundRobin()).text == "began a round robin of 1 challenge"
    until(lambda: len(board(ann).results) == 2)
    played = {(row.name, row.owner): row.played for row in board(ann).table}
    assert played == {("Reds", "Ann"): 2, ("Blues", "Bob"): 1, ("beginning@1", None): 1}
