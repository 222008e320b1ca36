"""What the library's commands share: options, opening, and the wording of saves."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from neatrumble_server.library.library import Library
    from neatrumble_server.library.records import SaveInfo

Ref = Annotated[str, typer.Argument(metavar="SAVE", help="NAME for its newest version, or NAME@3.")]
NewName = Annotated[str, typer.Argument(help="The name to save it under.")]
Note = Annotated[str, typer.Option(help="A line to keep with the save.")]
Author = Annotated[
    str,
    typer.Option(envvar=["USER", "USERNAME"], show_envvar=False, help="Default: your login name."),
]

_NOTE_WIDTH = 40


def open_library(url: str | None) -> "Library":
    from neatrumble_server.library.library import Library

    return Library(url)


def in_library(library: "Library", ref: str, name: str | None = None) -> str:
    """A state machine's file is saved first, for what needs a save that the library has."""
    from neatrumble_server import api
    from neatrumble_server.bots.from_machine import is_machine_file

    if not is_machine_file(ref):
        return ref
    save = api.load(ref)
    known = library.holding(name or save.name, save._bots)
    return (known or library.save(name or save.name, save._bots, note=f"From {ref}")).ref


def when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def points(mu: float, sigma: float) -> str:
    """With its 95% interval."""
    return f"{round(mu)} ± {2 * sigma:.0f}"


def rating(info: "SaveInfo") -> str:
    return points(info.rating.mu, info.rating.sigma) if info.rating else "unrated"


def short_note(info: "SaveInfo") -> str:
    return info.note if len(info.note) <= _NOTE_WIDTH else f"{info.note[: _NOTE_WIDTH - 3]}..."
