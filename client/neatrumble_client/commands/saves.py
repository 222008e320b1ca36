"""A server's library, from a terminal."""

from pathlib import Path
from typing import Annotated

import typer

from neatrumble_client.commands.console import Bot, Force, Panel, Server, Squad, timestamp
from neatrumble_client.net import transfers
from neatrumble_shared.util.tables import columns
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import SaveInfo
from neatrumble_shared.wire.text import plain_line

panel = Panel("Saves")

Save = Annotated[str, typer.Argument(help="NAME for its newest version, or NAME@3.")]


def _confirm(server: Server, verb: str, info: SaveInfo) -> None:
    server.show(info, plain_line(f"{verb} {info.ref} (digest {info.digest[:12]})"))


@panel.command
def save(
    server: Server,
    save_name: Annotated[str, typer.Argument(metavar="NAME", help="Gets a new version.")],
    note: Annotated[str, typer.Option(help="A line to remember it by.")] = "",
    bot: Bot = None,
    squad: Squad = None,
) -> None:
    """Save the shared bots, or a squad. Returns once the save is committed."""
    _confirm(server, "saved", server.ask(requests.Save(save_name, note, bot, squad)))


@panel.command
def load(server: Server, save: Save, bot: Bot = None, squad: Squad = None) -> None:
    """Load a save into the live game. What it replaces is saved first."""
    server.change(requests.Load(server.saved(save), bot, squad))


@panel.query
def saves(
    server: Server,
    autosaves: Annotated[bool, typer.Option("--autosaves", help="List these instead.")] = False,
    squad: Annotated[str | None, typer.Option(help="List the autosaves of your squad.")] = None,
) -> None:
    """List a server's saves."""
    with server.connect() as link:
        listing = link.request(requests.Browse(autosaves, squad=squad)).result()
        while listing.more_after:
            page = link.request(requests.Browse(autosaves, listing.more_after)).result()
            listing = listing.followed_by(page)
    found = listing.saves
    rows = [(s.ref, timestamp(s.time), s.author, len(s.bots), _rating(s), _note(s)) for s in found]
    server.show(found, columns(("Save", "Time", "Author", "Bots", "Rating", "Note"), rows))


def _note(info: SaveInfo) -> str:
    mark = "(private)" if info.private else "(kept)" if info.kept else ""
    return f"{mark} {info.note}".strip()


def _rating(info: SaveInfo) -> str | None:
    return None if info.rating is None else f"{info.rating:.0f} ± {2 * (info.uncertainty or 0):.0f}"


@panel.query
def pull(server: Server, save: Save, file: Path, force: Force = False) -> None:
    """Take a save home, as a file."""
    with server.connect() as link:
        _confirm(server, "pulled", transfers.pull(link, save, file, force=force))


@panel.command
def push(
    server: Server,
    file: Path,
    rename: Annotated[str | None, typer.Option("--as", help="A new name for the save.")] = None,
) -> None:
    """Add a save file to a server's library."""
    with server.connect() as link:
        _confirm(server, "pushed", transfers.push(link, file, rename))
