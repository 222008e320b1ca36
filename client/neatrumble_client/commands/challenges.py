"""Challenges and the table of the evening, from a terminal."""

from collections.abc import Iterator
from typing import Annotated

import typer

from neatrumble_client.commands.console import Panel, Server, timestamp
from neatrumble_shared.util.tables import columns
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import ChallengeBoard, ChallengeStatus
from neatrumble_shared.wire.text import plain_line

panel = Panel("Challenges")

Challenger = Annotated[
    str | None, typer.Argument(help="The squad that made the challenge, if there are several.")
]
_SHOWN_RESULTS = 20


@panel.command
def challenge(
    server: Server,
    rival: Annotated[str | None, typer.Argument(help="A squad.")] = None,
    save: Annotated[
        str | None, typer.Option(help="In place of a squad: a save, or a level such as starter.")
    ] = None,
    squad: Annotated[str | None, typer.Option(help="Which of yours, if you have several.")] = None,
) -> None:
    """Challenge a squad, a save or a level to a best of three."""
    server.change(requests.Challenge(rival, save and server.saved(save), squad))


@panel.command
def accept(server: Server, challenger: Challenger = None) -> None:
    """Accept a challenge to your squad."""
    server.change(requests.AnswerChallenge(challenger))


@panel.command
def decline(server: Server, challenger: Challenger = None) -> None:
    """Decline a challenge to your squad, or withdraw your own."""
    server.change(requests.AnswerChallenge(challenger, accept=False))


@panel.query
def table(server: Server) -> None:
    """Show the table of the evening, and the challenges that are open or under way."""
    board = server.ask(requests.GetChallenges())
    server.show(board, *_describe(board))


def _describe(board: ChallengeBoard) -> Iterator[str]:
    heads = ("", "Name", "Owner", "Played", "Won", "Drawn", "Lost", "Rounds", "Ships", "Points")
    rows = [
        (
            *(place, r.name, r.owner, r.played, r.won, r.drawn, r.lost),
            *(f"{r.rounds_won}:{r.rounds_lost}", f"{r.kills}:{r.deaths}", r.points),
        )
        for place, r in enumerate(board.table, start=1)
    ]
    yield columns(heads, rows) if rows else "no challenge has been played yet"
    results = [(timestamp(c.time or 0), c.result, _scores(c)) for c in board.results]
    if results:
        yield from ("", columns((), results[:_SHOWN_RESULTS]))
    playing = [board.playing] if board.playing else []
    for title, listed in (("Playing", playing), ("To come", board.waiting), ("Open", board.offers)):
        if listed:
            names = ", ".join(
                f"{c.challenger} against {c.rival} {_scores(c)}".strip() for c in listed
            )
            yield plain_line(f"{title}: {names}")


def _scores(status: ChallengeStatus) -> str:
    return " ".join(f"{a}:{b}" for a, b in status.winners_first)


@panel.command
def round_robin(server: Server) -> None:
    """Have every squad meet every other. For admins."""
    server.change(requests.RoundRobin())


@panel.command
def show_challenge(server: Server) -> None:
    """Put the challenge that is being played on everybody's screen. For admins."""
    server.change(requests.ShowChallenge())


@panel.command
def call_off(server: Server) -> None:
    """Stop the challenge that is being played, and all that wait. For admins."""
    server.change(requests.CallOff())


@panel.command
def clear_table(server: Server) -> None:
    """Begin a new table. For admins."""
    server.change(requests.ClearTable())
