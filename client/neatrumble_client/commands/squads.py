"""Squads, from a terminal."""

from collections.abc import Sequence
from typing import Annotated

import typer

from neatrumble_client.commands.console import Panel, Server, Squad
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.util.tables import columns
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.limits import MAX_SQUAD, USUAL_SQUAD
from neatrumble_shared.wire.results import SquadStatus
from neatrumble_shared.wire.text import plain_line

panel = Panel("Squads")

SquadName = Annotated[str, typer.Argument(metavar="SQUAD", help="As `squads` lists it.")]
BotName = Annotated[str, typer.Argument(metavar="BOT", help="As `status` lists it.")]
Person = Annotated[str, typer.Argument(help="The name that they play as.")]


def squad_table(found: Sequence[SquadStatus]) -> str:
    rows = [(s.name, s.owner, ", ".join(s.trainers), ", ".join(s.bots), _sliders(s)) for s in found]
    return columns(("Squad", "Owner", "Invited", "Bots", "Sliders"), rows)


def _sliders(squad: SquadStatus) -> str:
    if squad.rewards is None:
        return "private"
    moved = {term: v for term, v in squad.rewards.items() if v != DEFAULT_REWARDS.get(term)}
    return " ".join(f"{term}={value:+.2f}" for term, value in moved.items()) or "default"


@panel.query
def squads(server: Server) -> None:
    """List the squads, with the sliders of those that you train."""
    found = server.ask(requests.GetStatus()).squads
    server.show(found, squad_table(found) if found else "there are no squads yet")


@panel.command
def found(
    server: Server,
    squad: Annotated[str | None, typer.Argument(help="Its name. Default: after yours.")] = None,
    origin: Annotated[
        str | None,
        typer.Option("--from", help="starter-easy, starter-medium, starter (default) or a save."),
    ] = None,
    flying: Annotated[
        bool, typer.Option("--flying", help="From your flying, in a window on this computer.")
    ] = False,
    size: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_SQUAD, help=f"Default: as it was saved, or {USUAL_SQUAD}."),
    ] = None,
) -> None:
    """Found a squad, or resume one from its save."""
    done = server.ask(requests.FoundSquad(squad, origin and server.saved(origin), size, flying))
    server.show(done, plain_line(f"founded the squad {done.text}"))


@panel.command
def adopt(server: Server, bot: BotName) -> None:
    """Make a shared bot a squad of one."""
    server.change(requests.Adopt(bot))


@panel.command
def release(server: Server, bot: BotName) -> None:
    """Make a squad's bot everybody's, with the shared sliders."""
    server.change(requests.Adopt(bot, keep=False))


@panel.command
def invite(server: Server, squad: SquadName, person: Person) -> None:
    """Let somebody see and move your squad's sliders."""
    server.change(requests.Invite(squad, person))


@panel.command
def uninvite(server: Server, squad: SquadName, person: Person) -> None:
    """Take an invitation back."""
    server.change(requests.Invite(squad, person, invited=False))


@panel.command
def beacon(
    server: Server,
    x: Annotated[float | None, typer.Argument(min=0, max=1e5, help="From the left.")] = None,
    y: Annotated[float | None, typer.Argument(min=0, max=1e5, help="From the top.")] = None,
    squad: Squad = None,
) -> None:
    """Place the shared beacon or a squad's, in pixels. With no place, lift it."""
    if (x is None) != (y is None):
        raise UserError("give both X and Y, or neither to lift the beacon")
    server.change(requests.PlaceBeacon(None if x is None or y is None else (x, y), squad))


@panel.command
def disband(server: Server, squad: SquadName) -> None:
    """Take a squad out of the game. Unsaved work is saved for its owner."""
    server.change(requests.Disband(squad))


@panel.command
def hand_over(server: Server, squad: SquadName, person: Person) -> None:
    """Give a squad to another owner. For admins."""
    server.change(requests.HandOver(squad, person))
