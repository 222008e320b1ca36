"""Challenges on the host's parts, where a test decides who wins."""

from itertools import combinations

import pytest
from msgspec.structs import astuple

from neatrumble_server.host.game.challenge import Side
from neatrumble_server.host.game.evening import Evening
from neatrumble_server.host.records import ChallengeRecord, Entrant, Owner
from neatrumble_server.host.views.challenges import board
from neatrumble_shared.errors import UserError
from tests.server.host.test_parts import BOT, new_squad, parts
from tests.support.saves import digest_of

__all__ = ["parts"]


def add_squad(parts, name, size=1):
    squad = new_squad(name)
    for _ in range(size):
        parts.add_bot(BOT.copy(), None, squad)
    return squad


def step_until(parts, condition):
    for _ in range(2000):
        if condition():
            return
        parts.challenges.step()
    pytest.fail("it never came to that")


def decide_round(parts, scores):
    """End the present round by its clock, with these scores by the sides' names."""
    challenge = parts.challenges.playing
    step_until(parts, lambda: challenge.match.fighting)
    arena, stage = challenge.match.arena, parts.reports.challenge_news(watching=True).stage
    arena.teams["losses"][[2, 1]] = [scores[name] for name in stage.teams]
    arena.worlds[0].round_ticks = arena.worlds[0].limit_ticks
    parts.challenges.step()
    return stage


@pytest.mark.parametrize(
    "rounds, result",
    [
        ([(3, 1), (2, 0)], "Reds beat Blues 2:0"),
        ([(3, 1), (2, 4), (0, 1)], "Blues beat Reds 2:1"),
        ([(1, 1), (5, 0), (0, 1)], "Reds and Blues draw 1:1"),
    ],
)
def test_a_best_of_three_swaps_sides_and_leaves_the_game_and_its_bots_alone(parts, rounds, result):
    reds, blues, match = add_squad(parts, "Reds", 2), add_squad(parts, "Blues"), parts.game.match

    def state():
        return match.tick, match.arena.ships.tobytes(), digest_of(r.bot for r in reds.bots)

    before = state()
    parts.challenges.line_up(Side.of(reds), Side.of(blues))
    parts.challenges.step()
    stages = [decide_round(parts, {"Reds": ours, "Blues": theirs}) for ours, theirs in rounds]
    assert [stage.teams[0] for stage in stages] == ["Reds", "Blues", "Reds"][: len(rounds)]
    assert {stage.team_colours[stage.teams.index("Blues")] for stage in stages} == {1}
    assert len({ship.name for ship in stages[0].ships}) == 10
    [status] = board(parts.challenges).results
    assert (status.rounds, status.result, state()) == (rounds, result, before)
    step_until(parts, lambda: not parts.challenges.playing)
    assert state() == before


@pytest.mark.parametrize("count", [2, 3, 6, 7])
def test_in_a_round_robin_every_pair_meets_once(parts, count):
    names = [add_squad(parts, f"S{number}").name for number in range(count)]
    parts.challenges.round_robin()
    met = [sorted((c.challenger, c.rival)) for c in board(parts.challenges).waiting]
    assert sorted(met) == list(map(list, combinations(names, 2)))
    assert len({name for pair in met[: count // 2] for name in pair}) == count // 2 * 2


def test_offers_lapse_and_an_owner_has_one_challenge_at_a_time(parts):
    reds, blues, challenges = add_squad(parts, "Reds"), add_squad(parts, "Blues"), parts.challenges
    challenges.offer(reds, blues)
    parts.clock.advance(121)
    parts.challenges.step()
    assert not challenges.offers

    challenges.line_up(Side.of(reds), Side.of(blues))
    challenges.step()
    with pytest.raises(UserError, match="wait until Reds against Blues"):
        challenges.require_free(reds)
    assert challenges.call_off() == 1 and not challenges.evening.results


def test_the_table_counts_points_then_rounds_and_tells_namesakes_apart(parts):
    ann, bob = (Entrant("Reds", Owner(name, name)) for name in ("Ann", "Bob"))
    level, evening = Entrant("starter@1"), parts.challenges.evening
    for a, b, rounds in (
        (ann, bob, [(2, 1), (0, 3), (5, 4)]),
        (level, bob, [(1, 2), (0, 2)]),
        (ann, level, [(0, 0), (1, 0), (0, 1)]),
        (bob, level, [(0, 0)] * 3),
    ):
        evening.add(ChallengeRecord(a, b, rounds))
    assert [astuple(row) for row in evening.table()] == [
        ("Reds", "Bob", 3, 1, 1, 1, 3, 2, 12, 8, 4),
        ("Reds", "Ann", 2, 1, 1, 0, 3, 2, 8, 9, 4),
        ("starter@1", None, 3, 0, 2, 1, 1, 3, 2, 5, 2),
    ]
    assert Evening(evening.results[::-1], parts.store, None).table() == evening.table()


def test_a_squad_that_is_disbanded_while_a_request_waits_cannot_be_lined_up(parts):
    squad = add_squad(parts, "Reds")
    parts.game.exchange(squad, squad.bots.copy(), [], [])
    with pytest.raises(UserError, match="just been disbanded"):
        Side.of(squad)


def test_months_of_results_do_not_swell_the_news(parts):
    evening, reds = parts.challenges.evening, Entrant("Reds", Owner("ann", "Ann"))
    for number in range(300):
        evening.add(ChallengeRecord(reds, Entrant(f"save@{number}"), [(1, 0), (1, 0)]))
    table = board(parts.challenges).table
    assert len(table) == 301 and parts.reports.challenge_news().board.table == table[:100]
