import math

import pytest
from sqlalchemy import update

from benchmarks.ladder import anchors
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.library import exchange, ratings
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.library import Library
from neatrumble_server.library.models import RatingRow, SaveRow
from neatrumble_server.library.records import Rating
from neatrumble_server.training.duels import Duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.ladder.ladder import ANCHORS, DUELS, ROUNDS, climb, rounds_left
from neatrumble_server.training.ladder.points import NEWCOMER_SIGMA, Points, games_of, rate
from neatrumble_server.training.ladder.tournament import play, standings
from tests.support.saves import small_bot


@pytest.fixture
def library(database_url, monkeypatch, tmp_path):
    monkeypatch.setattr(exchange, "BUILT_IN_FOLDER", tmp_path)
    with Library(database_url) as opened:
        yield opened


def against_ace(lost, destroyed):
    games = games_of("save", "ace", Duel(lost, destroyed, 0, 0, 0, 30), ANCHORS)
    after = rate({"save": Points(1000, NEWCOMER_SIGMA), **ANCHORS}, games, fixed=ANCHORS)
    assert after["ace"] == ANCHORS["ace"]
    return after["save"]


@pytest.mark.parametrize("ratio", [0.2, 1, 2, 10])
def test_points_follow_the_duel_ratio(ratio):
    mu, sigma = against_ace(400, round(400 * ratio))
    assert abs(mu - 1000 - 400 * math.log10(ratio)) < sigma < 50


def test_hiding_is_no_win():
    assert against_ace(lost=0, destroyed=5).mu < against_ace(lost=300, destroyed=100).mu


def test_every_scripted_pilot_is_an_anchor_where_these_rules_put_it():
    measured = {pilot: points.mu for pilot, points in anchors(minutes=24).items()}
    assert measured == pytest.approx({pilot: ANCHORS[pilot].mu for pilot in ANCHORS}, abs=50)


def test_the_ladder_rates_every_named_save_and_then_rests(library):
    library.save("weak", [small_bot()])
    library.save("strong", [bot_from_file("Vega", "sentry", *PRESETS["default"], 1)])
    Autosaves(library, "main").write([small_bot(1)])
    assert rounds_left(library) == 2 * ROUNDS
    assert climb(library, 2) and climb(library, 2)
    first = library.info("strong").rating
    assert sum(climb(library, 2) for _ in range(3 * ROUNDS)) == 2 * ROUNDS - 2
    weak, strong = library.info("weak").rating, library.info("strong").rating
    assert weak.mu + 2 * weak.sigma < ANCHORS["hunter"].mu < strong.mu - 2 * strong.sigma
    assert strong.sigma < first.sigma
    assert library.info("auto:main").rating is None


def test_new_rules_rate_afresh(library):
    library.save("ann", [small_bot()])
    ratings.record(library.database, "ann", Rating(2000, 1, DUELS))
    assert not climb(library)
    with library.database.writing() as session:
        session.execute(update(RatingRow).values(rules_version=0))
    assert library.info("ann").rating is None
    assert climb(library, 1)
    assert library.info("ann").rating.mu < 1000


def test_a_slower_server_does_not_undo_a_rating(library):
    library.save("ann", [small_bot()])
    for rating in (Rating(900, 10, 2), Rating(500, 20, 1)):
        ratings.record(library.database, "ann", rating)
    assert library.info("ann").rating == Rating(900, 10, 2)


def test_a_damaged_save_does_not_hold_up_the_ladder(library):
    library.save("sound", [small_bot(1)])
    library.save("damaged", [small_bot(2)])
    ratings.record(library.database, "damaged", Rating(500, 20, 1))
    with library.database.writing() as session:
        session.execute(update(SaveRow).where(SaveRow.key == "damaged").values(content=b"?"))
    while climb(library, 0.5):
        pass
    assert library.info("sound").rating.duels == DUELS


def test_a_tournament_ranks_by_strength_whatever_the_order_of_entry():
    entrants = {"hunter": ["hunter"], "blank": [small_bot().champion], "ace": ["ace"]}
    pairings = list(play(entrants, 4, 1, InlineExecutor()))
    assert pairings == list(play(dict(reversed(entrants.items())), 4, 1, InlineExecutor()))
    ranked = standings(pairings)
    assert [(s.rank, s.name, s.won) for s in ranked] == [
        (1, "ace", 2),
        (2, "hunter", 1),
        (3, "blank", 0),
    ]
    assert sum(s.rating for s in ranked) == pytest.approx(0, abs=1e-6)
