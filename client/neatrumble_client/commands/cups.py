"""The cup, from a terminal."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from neatrumble_client.commands.console import Panel, Server
from neatrumble_client.net.connection import Connection
from neatrumble_shared import cups
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import load_map
from neatrumble_shared.rewards import parse_rewards
from neatrumble_shared.util.files import read_text
from neatrumble_shared.util.spelling import known
from neatrumble_shared.util.tables import columns
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.limits import MAX_MACHINE_CHARACTERS
from neatrumble_shared.wire.results import CupStatus
from neatrumble_shared.wire.text import plain_line

panel = Panel("Commands")

Texts = Annotated[list[str] | None, Option(metavar="TEXT", help="A rule. Repeat for more.")]
_POLL_SECONDS = 0.25
_RIVALS = [rival.name.lower() for rival in cups.RIVALS]


@panel.command
def open_(
    server: Server,
    arena_hours: Annotated[
        float, Option(min=cups.LEAST_STEP, max=cups.MAX_BUDGET, help="Each squad's budget.")
    ] = cups.USUAL_BUDGET,
    start: Annotated[str, Option("--from", help="blank, a level or a save.")] = cups.BLANK,
    mode: Annotated[str, Option(help="teams, hill or free.")] = "teams",
    map: Annotated[str | None, Option(metavar="NAME|FILE.toml", help="Default: open.")] = None,
    minutes: Annotated[float | None, Option(min=0.1, help="Close it after so long.")] = None,
    rival: Annotated[str | None, Option(help=f"A built-in one: {', '.join(_RIVALS)}.")] = None,
) -> None:
    """Open a cup. For admins."""
    place = None if rival is None else _RIVALS.index(known("rival", rival, _RIVALS))
    chosen = None if map is None else load_map(map)
    server.change(requests.OpenCup(arena_hours, server.saved(start), mode, chosen, minutes, place))


@panel.command
def enter(server: Server, squad: Annotated[str, typer.Argument(help="Its name.")]) -> None:
    """Enter a squad."""
    server.change(requests.EnterCup(squad))


@panel.command
def invite(
    server: Server, person: str, end: Annotated[bool, Option("--end", help="End that.")] = False
) -> None:
    """Let a friend train your squad with you."""
    server.change(requests.InviteToCup(person, not end))


@panel.command
def begin(
    server: Server,
    machine: Annotated[str, typer.Argument(metavar="NAME|FILE.toml", help="A state machine.")],
) -> None:
    """Begin anew from a state machine, for an eighth of the budget."""
    if machine.strip().lower().endswith(".toml") and Path(machine).exists():
        server.change(requests.BeginInCup(read_text(Path(machine), MAX_MACHINE_CHARACTERS)))
    else:
        server.change(requests.BeginInCup(example=machine))


@panel.command
def train(
    server: Server,
    arena_hours: Annotated[float, Option(min=cups.LEAST_STEP, help="To spend on this step.")] = 1,
    against: Annotated[
        list[str] | None,
        Option(help="A scripted pilot, a level, a rival, self, or 'step 2'. Repeat for a mix."),
    ] = None,
    course: Annotated[str | None, Option(help="Fly this instead, or 'teacher'.")] = None,
    reward: Annotated[
        list[str] | None, Option(metavar="TERM=VALUE", help="Set a slider. Repeat for more.")
    ] = None,
    advice: Texts = None,
    withdraw: Texts = None,
) -> None:
    """Spend a part of your budget, and wait for its test fight."""
    if len(set(against or ())) > cups.MAX_OPPONENTS:
        raise UserError(f"a step has at most {cups.MAX_OPPONENTS} opponents")
    rules = tuple(advice or ()), tuple(withdraw or ())
    plan = cups.Plan(
        arena_hours,
        tuple(dict.fromkeys(against or ())),
        course,
        parse_rewards(reward or ()),
        *rules,
    )
    with server.connect() as link:
        link.request(requests.TrainInCup(plan)).result()
        found = _wait(link, lambda cup: cup.mine is None or cup.mine.training is None)
    if (own := found.mine) is None or own.trouble:
        raise UserError(own.trouble if own else "you no longer train that squad")
    step, left = own.steps[-1], f"{found.budget - own.spent:g} arena-hours are left."
    server.show(step, plain_line(f"Step {step.number}: {step.plan}. {step.tested} {left}"))


@panel.command
def back(
    server: Server, step: Annotated[int, typer.Argument(min=0, help="0 is the start.")]
) -> None:
    """Go back to an earlier step. What was spent stays spent."""
    server.change(requests.GoBackInCup(step))


@panel.command
def give(server: Server, course: str) -> None:
    """Give a course to everybody, who can then train with --course teacher. For admins."""
    server.change(requests.GiveCourse(course))


@panel.command
def remove(server: Server, squad: str) -> None:
    """Take a squad out of the cup, with all its training. For admins."""
    server.change(requests.RemoveEntrant(squad))


@panel.command
def close(server: Server) -> None:
    """Have every squad meet every other, and wait for the table. For admins."""
    with server.connect() as link:
        link.request(requests.CloseCup()).result()
        found = _wait(link, lambda cup: cup.phase != "closing")
    server.show(found, *_describe(found))


@panel.query
def status(server: Server) -> None:
    """Show the cup, your own steps, and once it is over the table and every plan."""
    found = server.ask(requests.GetCup())
    server.show(found, *_describe(found))


def _wait(link: Connection, done: Callable[[CupStatus], bool]) -> CupStatus:
    while not done(found := link.request(requests.GetCup()).result()):
        time.sleep(_POLL_SECONDS)
    return found


def _describe(cup: CupStatus) -> Iterator[str]:
    yield plain_line(f"Cup {cup.number}. {cup.summary}" if cup.number else cup.summary)
    heads = ["Squad", "Trainer", "Spent", *["Rounds", "Points", "Save"] * bool(cup.table)]
    rows = [
        (
            *(one.name, one.owner, f"{one.spent:g} h" + " (training)" * (one.training is not None)),
            *((f"{row.rounds_won}:{row.rounds_lost}", row.points, one.save) if row else ()),
        )
        for one, row in cup.ranked
    ]
    if rows:
        yield from ("", columns(heads, rows))
    for one, _ in cup.ranked:
        steps = [(f"{'>' * (s.number == one.at)}{s.number}", s.parent, s.plan) for s in one.steps]
        if steps[1:]:
            yield from ("", columns(("Step", "After", one.name), steps))
    if cup.medal:
        yield from ("", f"You have won a {cup.medal} medal.")
